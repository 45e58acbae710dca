import { Refusal } from '@cadre/domain';
import { describe, expect, test } from 'vitest';
import { editedIn as edited } from './edited.test-support.js';

const fn = (name: string, body: string) => `export function ${name}(a, b) {\n  return ${body};\n}`;

describe('which place', () => {
  const long = (name: string) =>
    Array.from(
      { length: 80 },
      (_, at) => `  ${name}Step${at}(request, response, options);\n\n`,
    ).join('');
  const start = {
    'shop.ts': `const RETRY_LIMIT = 3;

interface Cart {
  lines: string[];
}

class Queue {
  size(): number {
    return 1;
  }
}

class Stack {
  size(): number {
    return 2;
  }

  async pushAll(
    items: string[],
  ): Promise<void> {
  }
}

function cartWeight(cart: Cart) {
  return 3;
}

function cartVolume(cart: Cart) {
  return 4;
}

function serve() {
${long('early')}  if (late) {
    sendTimeout(504);
  }

${long('last')}}
`,
  };
  test.each([
    ['Allow 5 retries, as the retry limit is too low', 'const RETRY_LIMIT = 3;'],
    ['Add a note field to Cart', 'interface Cart {\n  lines: string[];\n}'],
    ['Stack.size is off by one', 'size(): number {\n  return 2;\n}'],
    ['pushAll does nothing', 'async pushAll(\n  items: string[],\n): Promise<void> {\n}'],
    ['Use cartWeight in cartVolume', 'function cartVolume(cart: Cart) {\n  return 4;\n}'],
    ['In serve, send the timeout as 503 when late', 'if (late) {\n  sendTimeout(504);\n}'],
  ])('"%s" shows the model one place', async (title, shown) => {
    const { model } = await edited(title, Array(4).fill(''), { start });
    expect(model.prompts[0]).toContain(`From shop.ts:\n\`\`\`typescript\n${shown}\n\`\`\``);
  });

  test('where no word of the task is in the code, the model picks the function', async () => {
    const { model } = await edited('The bag is too heavy', ['cartWeight', '', '', '', ''], {
      start,
    });
    expect(model.questions[0]!.grammar).toContain('" cartVolume"');
    expect(model.prompts[1]).toContain('return 3;');
  });

  test('background is dropped until the question fits, and the function itself never is', async () => {
    const tooLarge = new Refusal('over_limit', 'too large');
    const answer = 'function cartVolume(cart: Cart) {\n  return cartWeight(cart);\n}';
    const title = 'Use cartWeight in cartVolume';
    const { model, report } = await edited(title, [tooLarge, answer], { start });
    expect(model.prompts[0]).toMatch(/return 3.*lines: string/s);
    expect(model.prompts[1]).toContain('return 3');
    expect(model.prompts[1]).not.toContain('lines: string');
    expect(report.outcome).toBe('done');
    await expect(edited(title, Array(3).fill(tooLarge), { start })).rejects.toBe(tooLarge);
  });

  test('functions that are listed change together, in whatever files they are', async () => {
    const start = { 'a.js': `${fn('sumUp', 'a')}\n`, 'b.js': `${fn('takeAway', 'a')}\n` };
    const answers = [fn('sumUp', 'a + b'), fn('takeAway', 'a - b')];
    const { files } = await edited('Make sumUp and takeAway heed b', answers, { start });
    expect(files).toEqual({ 'a.js': `${answers[0]}\n`, 'b.js': `${answers[1]}\n` });
  });

  test('a new function and its first use come in one change', async () => {
    const answers = [fn('add', 'plus(a, b)'), fn('plus', 'a + b')];
    const start = { 'math.js': `${fn('add', '0')}\n` };
    const title = 'Write a function plus and use it in add';
    const { files, report } = await edited(title, answers.toReversed(), { start });
    expect(files['math.js']).toBe(`${answers.join('\n\n')}\n`);
    expect(report.summary).toBe('Added plus and changed add in math.js.');
  });
});
