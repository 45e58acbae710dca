import { BlobStore } from '@cadre/bus';
import { Status } from '@cadre/contracts';
import {
  fileRevert,
  isTerminal,
  issueAggregate,
  listed,
  Refusal,
  requireSource,
  revertIdOf,
  wrongState,
  type Issue,
  type Ref,
} from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Mirrors } from '@cadre/git';
import { storeChange, type Call } from '@cadre/platform';
import { Injectable } from '@nestjs/common';

/** Makes the change that takes a landed commit back, and files it as an issue. */
@Injectable()
export class Reverts {
  constructor(
    private readonly log: EventLog,
    private readonly mirrors: Mirrors,
    private readonly blobs: BlobStore,
  ) {}

  async file(ref: Ref, call: Call): Promise<string> {
    const landed = await this.log.load(issueAggregate, ref);
    if (!landed.commit) throw wrongState(landed, 'it has landed no commit to take back');
    const revertRef = { workspace: ref.workspace, id: revertIdOf(ref.id) };
    // An undo that was cancelled or blocked is made afresh. Any other is the answer already.
    const stands = (revert: Issue | undefined): boolean =>
      !!revert?.version && (!isTerminal(revert) || revert.status === Status.DONE);
    if (stands(await this.log.find(issueAggregate, revertRef))) return revertRef.id;

    const workspace = await this.log.workspace(ref.workspace);
    const source = requireSource(workspace, landed.draft.source);
    const mirror = await this.mirrors.open(source);
    const tip = await mirror.tip();
    const refuse = (why: string): Refusal =>
      new Refusal('wrong_state', `${ref.id} cannot be undone, and nothing was changed: ${why}`);
    if (!(await mirror.contains(tip, landed.commit)))
      throw refuse(`its commit is no longer on ${mirror.branch}`);
    // A rebase merge lands each commit of a pull request by itself, and the recorded one is the last.
    const first = landed.pullRequest?.altered
      ? (await mirror.landedIssues(landed.commit)).get(landed.id)
      : undefined;
    const reverted = await mirror.revert(landed.commit, tip, first);
    if (reverted.kind === 'conflict')
      throw refuse(`the revert conflicts with later changes to ${listed(reverted.files)}`);
    const capture = await mirror.capture(tip, reverted.tree);
    if (capture.files.length === 0) throw refuse(`${mirror.branch} no longer holds its change`);

    const home = { blobs: this.blobs, workspace: ref.workspace, source: source.name, mirror };
    const change = await storeChange(home, capture, {
      summary: `This reverts commit ${landed.commit}.`,
      author: '',
      model: '',
    });
    await this.log.ensure(issueAggregate, revertRef, call, (revert) =>
      stands(revert) ? [] : fileRevert(revert, landed, change, workspace, call),
    );
    return revertRef.id;
  }
}
