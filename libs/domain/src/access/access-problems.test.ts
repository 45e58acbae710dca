import { AccessRole } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { aWorkspace } from '../scenario.test-support.js';
import { accessProblems } from './access-problems.js';

test.each([
  [{ 'dana@example.com': AccessRole.ADMIN, 'group:shop': AccessRole.VIEWER }, []],
  [{ Dana: AccessRole.ADMIN }, ['must be in lower case']],
  [{ 'member:ceo': AccessRole.ADMIN }, ['is not a user name']],
  [{ dana: AccessRole.UNSPECIFIED, eli: 99 as AccessRole }, ['must be one of', 'must be one of']],
])('access %j has the problems %j', (access, problems) => {
  expect(accessProblems(aWorkspace({ access }).config).map(({ message }) => message)).toEqual(
    problems.map((text) => expect.stringContaining(text)),
  );
});
