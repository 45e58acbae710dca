import type { Message } from '@bufbuild/protobuf';
import { AccessRole } from '@cadre/contracts';
import { enforceLimit, enforceWorkspaceName, Refusal, requireRole } from '@cadre/domain';
import { SHARED } from '@cadre/event-log';
import { callOf } from '@cadre/platform';
import type { HandlerContext } from '@connectrpc/connect';
import { Injectable } from '@nestjs/common';
import { LEAST_ROLE, OPERATOR } from './access.js';
import type { Admitted } from './api/api.js';
import { Authenticator } from './authenticator.js';

export type Request = Message & { workspace?: string; idempotencyKey?: string };

/** Every call passes here first. */
@Injectable()
export class Admission {
  constructor(private readonly authenticator: Authenticator) {}

  /** Fills in the request's workspace from the token, where it names none. */
  async admit(request: Request, { method, requestHeader }: HandlerContext): Promise<Admitted> {
    const { caller, workspace, isOperator } = await this.authenticator.identify(
      requestHeader.get('authorization'),
      request.workspace ?? '',
    );
    const needed = LEAST_ROLE[method.localName] ?? OPERATOR;
    if (needed !== OPERATOR) requireRole(caller, needed);
    else if (!isOperator)
      throw new Refusal(
        'forbidden',
        "this takes the operator's token, since it reaches every workspace",
      );
    // Leases belong to no workspace, and their log is the operator's to audit.
    if (needed !== OPERATOR && !(needed === AccessRole.AUDITOR && workspace === SHARED))
      enforceWorkspaceName(workspace);
    request.workspace = workspace;
    const { idempotencyKey = '' } = request;
    enforceLimit('idempotency key', idempotencyKey.length);
    const origin = { ...caller, groups: [...caller.groups], method: method.name, idempotencyKey };
    return { ...callOf(origin), origin };
  }
}
