import { SandboxMode } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { aSource, aWorkspace, Story, type Settings } from '../scenario.test-support.js';
import { allOf } from './grants.js';
import {
  archiveWorkspace,
  createWorkspace,
  enforceTerms,
  requireWithinGrants,
  runsAtOnce,
  updateWorkspace,
  type NewTerms,
} from './tenancy.js';
import { workspaceAggregate, type Workspace } from './workspace.js';

const blank = () => new Story(workspaceAggregate, 'config');
const configured = (settings?: Settings) =>
  blank().given({
    case: 'workspaceConfigured',
    value: { config: aWorkspace(settings).config, findings: [] },
  });
const update = (terms: NewTerms) => (workspace: Workspace) => updateWorkspace(workspace, terms);
const applying =
  ({ state }: Story<Workspace>, by: string, settings?: Settings) =>
  () =>
    enforceTerms(state, aWorkspace(settings).config, by === 'operator');

const WITH_SECRET = { sources: [aSource('api', { secrets: ['NPM_TOKEN'] })] };

test('with no stated grants the operator may name anything, and an admin nothing new', () => {
  const story = configured();
  expect(applying(story, 'operator', WITH_SECRET)).not.toThrow();
  expect(applying(story, 'admin', { maxRounds: 5 })).not.toThrow();
  expect(applying(story, 'admin', { ...WITH_SECRET, sandbox: SandboxMode.NONE })).toThrow(
    /cadre workspace update acme --secret NPM_TOKEN --unsandboxed$/,
  );
});

test('stated grants begin with what the config names, and bind the operator too', () => {
  const story = configured().when(update({ grant: allOf({ secrets: ['NPM_*'] }) }));
  expect(story.state.paused).toBe(false);
  expect(applying(story, 'admin', WITH_SECRET)).not.toThrow();
  expect(applying(story, 'operator', { sandbox: SandboxMode.NONE })).toThrow('--unsandboxed');
});

test('a withdrawn grant pauses the workspace and takes its users out of force, until it is given back', () => {
  const story = configured({ sandbox: SandboxMode.NONE });
  const applied = story.state.config;
  const grants = allOf({ secrets: ['DEPLOY_KEY'], repos: ['/repos/web'], unsandboxed: true });
  story.when(update({ withdraw: grants }));
  expect(story.state).toMatchObject({
    paused: true,
    config: { sandbox: SandboxMode.AUTO, actions: [], sources: [{ name: 'api' }] },
  });
  expect(() => requireWithinGrants(story.state)).toThrow('--secret DEPLOY_KEY --repo /repos/web');

  story.when(update({ grant: grants }));
  expect(story.state.config).toEqual(applied);
  expect(() => requireWithinGrants(story.state)).not.toThrow();
});

test('an admin cannot take more of the workers than the share', () => {
  const story = configured();
  expect(applying(story, 'admin', { maxParallel: 9 })).toThrow('--max-runs 9');
  story.when(update({ maxRuns: 2 }));
  expect(story.state.grants).toBeUndefined();
  expect(applying(story, 'admin', { maxParallel: 9 })).not.toThrow();
  expect(runsAtOnce(story.state)).toBe(2);
  expect(runsAtOnce(story.when(update({ maxRuns: 20 })).state)).toBe(8);
});

test('a workspace is created once, and is paused when it is archived', () => {
  const create = (workspace: Workspace) => createWorkspace(workspace, { maxRuns: 0 });
  const story = blank().when(create);
  expect(() => story.when(create)).toThrow('the workspace acme exists');
  story.times(2, () => story.when((workspace) => archiveWorkspace(workspace, false)));
  expect(story.all('workspaceArchived')).toHaveLength(1);
  expect(story.state).toMatchObject({ archived: true, paused: true });
  expect(story.when((workspace) => archiveWorkspace(workspace, true)).state.archived).toBe(false);
});
