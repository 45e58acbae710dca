import { durationMs, timestampFromMs, type Timestamp } from '@bufbuild/protobuf/wkt';
import { readThrough } from '@cadre/audit';
import type {
  CreateTokenRequest,
  CreateTokenResponse,
  ListTokensRequest,
  ListTokensResponse,
  Plain,
  TokenSummary,
} from '@cadre/contracts';
import { canonicalUser, expiryAfter, stateOfToken, tokenAggregate } from '@cadre/domain';
import { EventLog, type Cause, type StoredCommit } from '@cadre/event-log';
import { sizeOfPage } from '@cadre/read-model';
import { Injectable } from '@nestjs/common';
import { Authenticator } from './authenticator.js';

/** A workspace's tokens. */
@Injectable()
export class Tokens {
  constructor(
    private readonly log: EventLog,
    private readonly authenticator: Authenticator,
  ) {}

  async create(
    { workspace, user, role, groups, expiry }: CreateTokenRequest,
    cause: Cause,
  ): Promise<Plain<CreateTokenResponse>> {
    await this.log.workspace(workspace);
    const lifetimeMs = expiry.case === 'lifetime' ? durationMs(expiry.value) : undefined;
    const isForGood = expiry.case === 'neverExpires' && expiry.value;
    const expiresMs = isForGood ? undefined : expiryAfter(this.log.now(), lifetimeMs);
    const holder = {
      user: canonicalUser(user),
      role,
      groups: groups.map(canonicalUser),
      expiresMs,
    };
    const issued = await this.authenticator.issue(workspace, holder, cause);
    return { ...issued, expires: timestampOf(expiresMs) };
  }

  /** A page's token is the position in the log of the last one before it. */
  async list({
    workspace,
    pageSize,
    pageToken,
  }: ListTokensRequest): Promise<Plain<ListTokensResponse>> {
    await this.log.workspace(workspace);
    const { store } = this.log;
    const size = sizeOfPage(pageSize);
    const scope = { workspace, kind: tokenAggregate.kind };
    const { position: head } = await store.head();
    const created: StoredCommit[] = [];
    for await (const batch of readThrough(store, scope, Number(pageToken), head)) {
      created.push(...batch.filter(({ commit }) => commit.version === 1));
      if (created.length > size) break;
    }
    const page = created.slice(0, size);
    return {
      tokens: await Promise.all(page.map((each) => this.summaryOf(each))),
      nextPageToken: created.length > size ? String(page.at(-1)?.position) : '',
    };
  }

  private async summaryOf({ commit }: StoredCommit): Promise<Plain<TokenSummary>> {
    const { workspace, aggregateId: id, actor: creator, time: created } = commit;
    const token = await this.log.load(tokenAggregate, { workspace, id });
    return {
      ...{ id, creator, created, user: token.user, role: token.role, groups: [...token.groups] },
      state: stateOfToken(token, this.log.now()),
      expires: timestampOf(token.expiresMs),
    };
  }
}

function timestampOf(ms: number | undefined): Timestamp | undefined {
  return ms === undefined ? undefined : timestampFromMs(ms);
}
