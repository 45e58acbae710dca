import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ScalarType, type DescMessage } from '@bufbuild/protobuf';
import { ConfigSchema } from '@cadre/contracts';
import { allOf, keptWithin, needsOf } from '@cadre/domain';
import { writeFiles } from '@cadre/testing';
import { expect, onTestFinished, test } from 'vitest';
import { loadWorkspaceFolder } from './workspace-folder.js';

const EVERYTHING = `
workspace: acme
approvers: []
sandbox: none
sources:
  api:
    repo: https://git.example.com/shop/api
    secrets: [SET_UP]
    mounts: [/source-mount]
    network: [set-up.example]
    check_network: [check.example]
    image: images.example/api
  web: { repo: "https://github.com/shop/web", delivery: pull-request }
hosts:
  git.example.com: { type: github, api_url: "https://api.example/v3", token_env: PUSH, read_token_env: FETCH, ca_file: /ca.pem }
  app.example.com: { type: github, app: { id: "1", private_key_env: APP_KEY } }
runtimes:
  local: { type: forge, model: /model.gguf }
  hub: { type: forge, model: "hf:shop/tuned/q4.gguf" }
  script: { type: command, command: [node, /agent/main.js], env: [SCRIPT], mounts: [/script-mount], network: [script.example] }
  agent: { type: acp, command: [/acp/bin], env: [AGENT], mounts: [/acp-mount], network: [acp.example] }
  hosted: { type: api, provider: openai-compatible, base_url: "http://llm.example:8000/v1", model: m, api_key_env: LLM, mounts: [/api-mount], network: [tools.example] }
actions:
  deploy: { source: api, command: ./deploy.sh, secrets: [DEPLOY], network: [deploy.example], approvers: [dana] }
notify:
  - { name: a, type: webhook, url: "https://hook.example/in", secret_env: SIGNING }
  - { name: b, type: webhook, url_env: HOOK_URL, secret_env: SIGNING }
  - { name: c, type: slack, url_env: SLACK_URL }
  - { name: d, type: email, host: mail.example, port: 587, user: u, password_env: MAIL, from: a@b.example, to: [c@b.example] }
`;

async function everything() {
  const dir = mkdtempSync(join(tmpdir(), 'cadre-needs-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const card = '---\nrole: ceo\nruntime: script\n---\n';
  writeFiles(dir, { 'cadre.yaml': EVERYTHING, 'team/ceo.md': card });
  return (await loadWorkspaceFolder(dir)).config;
}

test("every key that names something of the server's needs a grant", async () => {
  const { unsandboxed, ...lists } = needsOf(await everything());
  const sorted = Object.entries(lists).map(([kind, names]) => [kind, names.sort().join(' ')]);
  expect({ unsandboxed, ...Object.fromEntries(sorted) }).toEqual({
    unsandboxed: true,
    secrets:
      'AGENT APP_KEY DEPLOY FETCH GITHUB_TOKEN HOOK_URL LLM MAIL PUSH SCRIPT SET_UP SIGNING SLACK_URL',
    repos: 'hf:shop/tuned https://git.example.com/shop/api https://github.com/shop/web',
    paths:
      '/acp-mount /acp/bin /agent/main.js /api-mount /ca.pem /model.gguf /script-mount /source-mount',
    hosts:
      'acp.example api.example api.github.com app.example.com check.example deploy.example hook.example llm.example:8000 mail.example:587 script.example set-up.example tools.example',
    images: 'images.example/api',
  });
});

test('whichever one grant is missing, the config in force does without it', async () => {
  const config = await everything();
  const all = needsOf(config);
  expect(keptWithin(config, all)).toEqual(config);
  expect(needsOf(keptWithin(config, allOf()))).toEqual(allOf());
  for (const kind of ['secrets', 'repos', 'paths', 'hosts', 'images'] as const) {
    for (const name of all[kind]) {
      const grants = { ...all, [kind]: all[kind].filter((other) => other !== name) };
      expect(needsOf(keptWithin(config, grants))[kind]).not.toContain(name);
    }
  }
});

/** If a new key can name a variable, path, repository, host or image, add it to `needsOf` and to the config above. */
test('each text in a config has been looked at for what it can reach', () => {
  const texts = (message: DescMessage): [string, string][] => [
    [
      message.name,
      message.fields
        .filter(({ scalar, fieldKind }) => scalar === ScalarType.STRING || fieldKind === 'map')
        .map(({ name }) => name)
        .join(' '),
    ],
    ...message.fields.flatMap((field) => (field.message ? texts(field.message) : [])),
  ];
  expect(Object.fromEntries(texts(ConfigSchema))).toMatchInlineSnapshot(`
    {
      "AcpRuntime": "command env network mounts profile variables",
      "Action": "name source command secrets approvers members network",
      "ApiRuntime": "provider base_url model api_key_env network mounts",
      "ApproverRule": "paths approvers source",
      "CommandRuntime": "command env network mounts",
      "Config": "approvers local_runtime sensitive_paths sensitive_words access",
      "EmailSink": "host user password_env from to users domain",
      "ForgeRuntime": "model",
      "GitHost": "name api_url token_env read_token_env ca_file",
      "HostApp": "id private_key_env",
      "Member": "id name title role runtime reports_to owns never delegates_to instructions extra_json",
      "Runtime": "name",
      "Sink": "name sources labels addressed_to",
      "SlackSink": "url_env users",
      "Source": "name repo branch setup check network secrets env mounts shared_paths approvers regenerate generated check_network cache image",
      "WebhookSink": "url url_env secret_env",
    }
  `);
});
