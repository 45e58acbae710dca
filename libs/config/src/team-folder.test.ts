import { expect, test } from 'vitest';
import { loadTeam } from './index.js';
import { card, folder, load } from './workspace-folder.test-support.js';

test("a stock member is filled in, and the user's own is left alone", async () => {
  const members = await loadTeam(
    await folder({
      'team/backend.md': card('role: backend\nnever: Mondays.'),
      'team/boss.md': card('role: ceo\nname: The Boss\nreports_to: null'),
      'team/docs.md': card(
        'role: backend\nreports_to: Backend\ntools: [a]\ntemperature: 0.5',
        '\nOne\n---\nTwo\n',
      ),
    }),
  );
  expect(members).toMatchObject([
    {
      name: 'Backend',
      owns: expect.stringContaining('Endpoints'),
      never: 'Mondays.',
      reportsTo: 'boss',
    },
    { name: 'The Boss', owns: '', reportsTo: '', extraJson: '' },
    {
      name: 'docs',
      owns: '',
      reportsTo: 'backend',
      instructions: 'One\n---\nTwo',
      extraJson: '{"tools":["a"],"temperature":0.5}',
    },
  ]);
});

test.each([
  ['Just notes', 'dev.md:1: a card starts with its role and runtime'],
  [card('name: Dev'), 'role: is required'],
  [
    '\n\n---\nrole: x\nruntime: forg\n---',
    'dev.md:5: runtime: unknown runtime "forg"; did you mean "forge"?',
  ],
  [
    card('role: x\nreportsTo: cep'),
    'dev.md:3: reports_to: unknown member "cep"; did you mean "ceo"?',
  ],
  [card('role: x\nRole: y'), 'dev.md:3: Role: is set twice'],
  [card('role: ceo'), 'dev.md:2: role: "ceo" is the orchestrator already'],
  [card(`role: x\nowns: ${'x'.repeat(241)}`), 'dev.md:3: owns: must be one line of at most 240'],
  [card('role: x\nloop: &a [*a]'), 'an alias refers to the value that holds it'],
])('bad card %# is refused with its file', async (text, message) => {
  await expect(load({ 'team/dev.md': text })).rejects.toThrow(message);
});

test('a team needs an orchestrator', async () => {
  await expect(load({ 'team/ceo.md': card('role: lead') })).rejects.toThrow(
    'team: the team has no orchestrator',
  );
});
