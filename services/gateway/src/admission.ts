import type { Message } from '@bufbuild/protobuf';
import { AccessRole } from '@cadre/contracts';
import {
  callerIn,
  enforceLimit,
  enforceWorkspaceName,
  LEAST_ROLE,
  outlastsArchiving,
  Refusal,
  requireConfigured,
  requireOpen,
  workspaceAggregate,
  workspaceRef,
  type Caller,
  type Identity,
  type MethodName,
} from '@cadre/domain';
import { EventLog, SHARED } from '@cadre/event-log';
import { callOf } from '@cadre/platform';
import type { HandlerContext } from '@connectrpc/connect';
import { Injectable } from '@nestjs/common';
import type { Admitted } from './api/api.js';
import { Authenticator } from './authenticator.js';
import { ExpiredSignIn } from './sign-in/identity-provider.js';

export type Request = Message & { workspace?: string; idempotencyKey?: string };

const ANONYMOUS: Identity = { kind: 'anonymous', user: '', groups: [] };

/** Every call passes here first, and a stream again every few seconds. */
@Injectable()
export class Admission {
  private readonly admitted = new WeakSet<Request>();

  constructor(
    private readonly authenticator: Authenticator,
    private readonly log: EventLog,
  ) {}

  /** Fills in the request's workspace from the token, where it names none. */
  async admit(request: Request, { method, requestHeader }: HandlerContext): Promise<Admitted> {
    const name = method.localName as MethodName;
    const identity =
      LEAST_ROLE[name] === 'anyone' ? ANONYMOUS : await this.identify(request, requestHeader);
    const caller = await this.authorise(identity, name, request);
    const { idempotencyKey = '' } = request;
    enforceLimit('idempotency key', idempotencyKey.length);
    this.admitted.add(request);
    const origin = { ...caller, groups: [...caller.groups], method: method.name, idempotencyKey };
    return { ...callOf(origin), origin, identity };
  }

  private async identify(request: Request, headers: Headers): Promise<Identity> {
    try {
      return await this.authenticator.identify(headers.get('authorization'));
    } catch (error) {
      // An ID token lasts minutes. The client has a fresh one for the stream that resumes this one.
      if (error instanceof ExpiredSignIn && this.admitted.has(request))
        throw new Refusal('unavailable', 'the token expired during the stream; call again');
      throw error;
    }
  }

  private async authorise(
    identity: Identity,
    method: MethodName,
    request: Request,
  ): Promise<Caller> {
    const needed = LEAST_ROLE[method];
    const { user, groups, kind } = identity;
    if (needed === 'anyone' || needed === 'authenticated')
      return { user, groups, role: AccessRole.UNSPECIFIED };
    if (typeof needed !== 'number') {
      if (kind === 'operator') return { user, groups, role: AccessRole.ADMIN };
      throw new Refusal(
        'forbidden',
        "this takes the operator's token, since it reaches every workspace",
      );
    }

    const name = (request.workspace ||= identity.kind === 'token' ? identity.workspace : '');
    if (name === '') throw new Refusal('invalid', 'name the workspace, as with --workspace NAME');
    const changesThings = !outlastsArchiving(method);
    const workspace =
      kind === 'person' || changesThings
        ? await this.log.find(workspaceAggregate, workspaceRef(name))
        : undefined;
    const caller = callerIn(identity, name, workspace?.config.access, needed);
    // Leases and sign-ins belong to no workspace, and their log is the operator's to audit.
    if (!(needed === AccessRole.AUDITOR && name === SHARED)) enforceWorkspaceName(name);

    // `cadre up` applies its config as it starts, and must start for a workspace to be opened again.
    if (workspace && changesThings && !(kind === 'operator' && method === 'applyConfig')) {
      requireOpen(workspace);
      if (needed !== AccessRole.ADMIN) requireConfigured(workspace);
    }
    return caller;
  }
}
