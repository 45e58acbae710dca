import { create } from '@bufbuild/protobuf';
import { AnchorSchema, BriefSchema } from '@cadre/contracts';
import { expect, test } from 'vitest';
import { aDraft } from '../scenario.test-support.js';
import { filingUnder, jointAnchor } from './anchor.js';

test('work for several briefs has the approvers and the requesters of them all', () => {
  const first = create(AnchorSchema, { parent: 'e-1', requesters: ['dana'], approvers: ['olga'] });
  const second = create(AnchorSchema, {
    parent: 'e-2',
    requesters: ['olga'],
    approvers: ['group:platform'],
  });
  const briefs = [first, second].map((anchor) => create(BriefSchema, { anchor }));
  expect(filingUnder(jointAnchor(first, briefs), 'backend', aDraft())).toMatchObject({
    parent: 'e-1',
    requesters: ['dana', 'olga'],
    draft: { approvers: ['olga', 'group:platform'] },
  });
});
