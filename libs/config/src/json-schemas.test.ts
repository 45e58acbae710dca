import { expect, test } from 'vitest';
import { z } from 'zod';
import { cardSchema } from './card-schema.js';
import { settingsSchema } from './settings-schema.js';

// `npx vitest run libs/config --update` writes the files again.
test.each([
  ['cadre', 'cadre.yaml', settingsSchema],
  ['card', "The front matter of a team member's card", cardSchema],
])('schemas/%s.schema.json is current', async (name, title, schema) => {
  const json = { title, ...z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }) };
  await expect(`${JSON.stringify(json, null, 2)}\n`).toMatchFileSnapshot(
    `../../../schemas/${name}.schema.json`,
  );
});
