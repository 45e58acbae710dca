import { MessageKind, Verdict, type Issue } from '@cadre/contracts';
import { describe, expect, test } from 'vitest';
import { eventually, runsOf, standingOf } from '../support/client.js';
import { plans, script, writes } from '../support/scripts.js';
import { sharedServer } from '../support/shared-server.js';

const { open } = sharedServer();
const TEAM = { ceo: 'ceo', reviewer: 'code-reviewer', dev: 'engineer', peer: 'engineer' };
const TO_DEV = { assignee: 'dev' };

function reviewersOf({ reviews }: Issue) {
  return reviews.map(({ reviewer }) => reviewer.replace('member:', ''));
}

describe.concurrent('review', () => {
  test('autonomy decides who reviews, and nobody reviews their own work', async () => {
    const { api, apply } = await open({ settings: { autonomy: 'low' } });
    let count = 0;
    const reviewed = async (changesCode: boolean, assignee = 'dev') => {
      const body = changesCode ? writes({ [`file-${count++}`]: '' }) : '';
      return reviewersOf(await api.until(await api.create('Work', body, { assignee }), 'done'));
    };
    expect(await reviewed(true)).toEqual(['ceo', 'reviewer']);
    await apply({ settings: { autonomy: 'medium' } });
    expect(await Promise.all([reviewed(false), reviewed(true, 'reviewer')])).toEqual([
      ['ceo'],
      ['ceo'],
    ]);
    await apply({ settings: { autonomy: 'high' } });
    const { reviews } = await api.until(await api.create('Think', ''), 'done');
    expect(reviews).toMatchObject([{ verdict: Verdict.SKIPPED }]);
  });

  test('a reviewer is named as the actor and sees the work, in a checkout that is thrown away', async () => {
    const { api, repo, workspace } = await open({ source: { check: 'echo $((6*7)) passed' } });
    const body = script({
      execute: ({ write }) => write('a.txt', 'new\n'),
      review: async ({ prompt, read, write, until }) => {
        await until('go');
        write('b.txt', '');
        const told = ['+' + read('a.txt'), 6 * 7 + ' passed'].map((text) => prompt.includes(text));
        return { summary: told.join() };
      },
    });
    const waiting = await api.until(await api.create('Add', body), 'in_review review');
    expect([waiting.actor, waiting.comments.at(-1)?.text]).toEqual([
      'reviewer',
      '@reviewer, please review the work of dev.',
    ]);
    workspace.signal('go');

    expect((await api.until(waiting.id, 'done')).reviews[0]?.summary).toBe('true,true');
    expect(repo.git('show', '--format=', '--name-only')).toBe('a.txt');
  });

  test('after max_rounds a person settles it: a rejection gives fresh rounds, an approval counts at the gate too', async () => {
    const { api, repo, followNext } = await open({
      settings: { approvers: ['owner'], review: { max_rounds: 1 } },
    });
    const body = script({
      execute: ({ run, write }) => write('told', run.feedback.join()),
      review: () => ({ verdict: 'request_changes', summary: 'Never good.' }),
    });
    const { chat, children } = await api.plan(plans({ key: 1, title: 'Add', body }));
    const [id] = children;
    expect((await api.until(id, 'in_review human_review')).runs).toHaveLength(4);
    await api.told(chat, MessageKind.NOTICE, 'a fix is under way');

    await api.reject(id, 'Try harder.');
    const parked = await api.until(id, 'in_review human_review');
    expect(parked.runs).toHaveLength(8);
    await followNext(parked);
    await api.until(id, 'done');
    expect(repo.git('log', '-1', '--format=%(trailers)')).toContain(
      'Reviewed-by: owner\nApproved-by: owner',
    );
  });

  test('silence never approves: after one reminder the issue is parked', async () => {
    const { api } = await open();
    const body = script({
      execute: ({ write }) => write('a', ''),
      review: () => ({ verdict: null }),
    });
    const parked = await api.until(await api.create('Add', body), 'in_review human_review');
    expect(runsOf(parked).slice(1)).toEqual(['review reviewer done', 'review reviewer done']);
  });
});

describe.concurrent('mentions', () => {
  test('an agent that mentions itself in every run starts nothing', async () => {
    const { api } = await open();
    const body = script({
      execute: ({ write }) => (write('a', ''), { comment: '@dev has more to say' }),
      review: () => ({ comment: '@reviewer has more to say' }),
    });
    const done = await api.until(await api.create('Add', body), 'done');
    expect(runsOf(done)).toEqual(['execute dev done', 'review reviewer done']);
  });

  test('two members who always mention each other are stopped, and a person is asked once', async () => {
    const { api } = await open({ team: TEAM });
    const body = script({
      execute: ({ run }) => ({ comment: run.member === 'dev' ? '@peer yours' : '@dev yours' }),
    });
    const { chat, children } = await api.plan(plans({ key: 1, title: 'Pass', body, ...TO_DEV }));

    const blocked = await api.until(children[0], 'blocked needs_help');
    expect(blocked.runs.map(({ member }) => member)).toEqual(['dev', 'peer', 'dev']);
    await api.told(chat, MessageKind.REPORT);
    expect(await api.told(chat, MessageKind.NOTICE, 'back and forth')).toHaveLength(1);
  });

  test('a specialist mentioned during a run takes over when it ends, with the comment in its prompt', async () => {
    const { api, repo, workspace } = await open({ team: TEAM });
    const body = script({
      execute: async ({ run, prompt, until, write }) => {
        await until('go');
        write(run.member, String(prompt.includes('over to' + ' you')));
      },
    });
    const { id } = await api.until(await api.create('Add', body, TO_DEV), 'in_progress');
    await workspace.json('issue', 'comment', id, '`@ceo` a@reviewer.io: @dev, @PEER, over to you');
    workspace.signal('go');

    expect(runsOf(await api.until(id, 'done'))).toEqual([
      'execute dev done',
      'execute peer done',
      'review reviewer done',
    ]);
    expect(repo.read('peer')).toBe('true');
  });

  test('a lead answers before there is a change, and a mentioned user is notified', async () => {
    const { api } = await open();
    const body = script({ review: ({ run }) => ({ summary: `An ${run.purpose} for @owner` }) });
    const id = await api.create('Think', body, { backlog: true });
    await api.issues.commentOnIssue({ id, text: '@ceo what do you think?' });

    await eventually(async () =>
      expect((await api.issues.getInbox({})).mentions).toMatchObject([
        { issue: id, text: expect.stringContaining('An answer for @owner') },
      ]),
    );
    expect(standingOf(await api.show(id))).toBe('backlog backlog');
  });

  test('at the gate a mention only adds a review, and it reopens nothing that is done', async () => {
    const { api } = await open({ team: TEAM, settings: { approvers: ['owner'] } });
    const { id } = await api.atGate(await api.create('Add', writes({ a: '' }), TO_DEV));
    await api.issues.commentOnIssue({ id, text: '@peer have a look' });
    expect(reviewersOf(await api.atGate(id))).toEqual(['reviewer', 'peer']);

    await api.approve(id);
    await api.until(id, 'done');
    const { issue } = await api.issues.commentOnIssue({ id, text: '@peer once more' });
    expect([standingOf(issue!), issue?.actor, issue?.runs.length]).toEqual(['done', '', 3]);
  });
});
