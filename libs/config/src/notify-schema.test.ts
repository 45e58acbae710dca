import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MailTls, NoticeKind } from '@cadre/contracts';
import { writeFiles } from '@cadre/testing';
import { afterAll, expect, test } from 'vitest';
import { loadWorkspaceFolder } from './index.js';

const dir = mkdtempSync(join(tmpdir(), 'cadre-sinks-'));
afterAll(() => rmSync(dir, { recursive: true }));

/** The first sink is on line 5. */
async function load(...sinks: string[]) {
  const settings = [
    'approvers: []',
    'runtimes: { forge: { type: forge } }',
    'sources: { Api: { repo: ../api } }',
    'notify:',
    ...sinks.map((sink) => `  - { ${sink} }`),
  ];
  writeFiles(dir, {
    'cadre.yaml': settings.join('\n'),
    'team/ceo.md': '---\nrole: ceo\nruntime: forge\n---\n',
  });
  return (await loadWorkspaceFolder(dir)).config.notify;
}

const SLACK = 'type: slack, url_env: SLACK_URL';
const HOOK = 'type: webhook, secret_env: SECRET';
const MAIL = 'type: email, host: smtp.example.com, from: cadre@example.com';

test('a sink is read in any letter case, and gets its defaults', async () => {
  const filters = 'Kinds: [Needs_Person], sources: [api], labels: [UI], addressed_to: [User:Dana]';
  expect(await load(`Type: Slack, URL_ENV: SLACK_URL, users: { Dana: U012 }, ${filters}`)).toEqual([
    {
      name: 'slack',
      kinds: [NoticeKind.NEEDS_PERSON],
      sources: ['Api'],
      labels: ['ui'],
      addressedTo: ['dana'],
      timeoutMs: 15_000,
      maxAttempts: 12,
      kind: { case: 'slack', value: { urlEnv: 'SLACK_URL', users: { dana: 'U012' } } },
    },
  ]);
});

test.each([
  ['', 587, MailTls.STARTTLS],
  ['port: 25', 25, MailTls.STARTTLS],
  ['port: 465', 465, MailTls.IMPLICIT],
  ['tls: implicit', 465, MailTls.IMPLICIT],
  ['tls: none, port: 25', 25, MailTls.NONE],
])('mail is encrypted unless the config says not: "%s"', async (keys, port, tls) => {
  const [sink] = await load(`${MAIL}, domain: example.com, ${keys}`);
  expect(sink?.kind.value).toMatchObject({ port, tls });
});

test.each([
  ['type: slak', '"slack"'],
  ['type: slack', 'url_env'],
  ['type: slack, url: "https://example.com/s3cret"', 'url_env'],
  ['type: slack, url_env: "https://example.com/s3cret"', "must be a variable's name"],
  ['type: slack, url_env: CADRE_NATS_TOKEN', "Cadre's own variable"],
  [`${SLACK}, name: "a b"`, 'cannot name a sink'],
  [`${SLACK}, kinds: [aproval]`, '"approval"'],
  [`${SLACK}, sources: [apy]`, '"Api"'],
  [`${SLACK}, timeout: 5m`, 'at most 30s'],
  [`${SLACK}, users: { dana: "!channel" }`, "is not Slack's id"],
  [`${SLACK}, users: { dana: U012, Dana: U013 }`, 'in lower case'],
  [`${SLACK}, addressed_to: ["member:ceo"]`, 'must be NAME or group:NAME'],
  [HOOK, 'needs one of url and url_env'],
  [`${HOOK}, url: "ftp://example.com/s3cret"`, 'must be an https:// or http:// URL'],
  [`${HOOK}, url: "https://me:s3cret@example.com"`, 'belongs in the variable'],
  [`${HOOK}, url: "https://example.com/?key=s3cret"`, 'belongs in the variable'],
  ['type: webhook, url: "https://example.com"', 'secret_env'],
  [MAIL, 'name somebody to write to'],
  [`${MAIL}, to: ["a@example.com\\r\\nBcc: b@example.com"]`, 'is not one plain address'],
  [`${MAIL}, domain: example.com, user: cadre`, 'needs both user and password_env'],
  [`${MAIL.replace('.com', '.com:587')}, domain: example.com`, 'with no scheme or port'],
])('{ %s } is refused with its line, and no secret', async (sink, message) => {
  const refusal = await load(sink).then(() => 'accepted', String);
  expect(refusal).toContain('cadre.yaml:5:');
  expect(refusal).toContain(message);
  expect(refusal).not.toContain('s3cret');
});

test('sinks need names of their own, and have a limit', async () => {
  await expect(load(SLACK, SLACK)).rejects.toThrow(/:6:.*give each its own name/);
  const many = Array.from({ length: 21 }, (_, n) => `${SLACK}, name: s${n}`);
  await expect(load(...many)).rejects.toThrow('over the limit for sinks');
});
