import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { AccessRole } from '@cadre/contracts';
import { canonicalUser, Refusal, tokenAggregate, type Caller, type Ref } from '@cadre/domain';
import { EventLog } from '@cadre/event-log';
import { Settings } from '@cadre/platform';
import { Injectable } from '@nestjs/common';

const TOKEN = /^cadre\.([\w-]+)\.([\w-]+)\.([\w-]+)$/;

/** A fresh secret, the hash to keep of it, and the token that carries it. */
export function newSecret(): { secretHash: string; tokenFor: (ref: Ref) => string } {
  const secret = randomBytes(32).toString('base64url');
  return {
    secretHash: hashOf(secret),
    tokenFor: ({ workspace, id }) => `cadre.${workspace}.${id}.${secret}`,
  };
}

@Injectable()
export class Authenticator {
  private readonly operator?: { caller: Caller; secretHash: string };

  constructor(
    private readonly log: EventLog,
    { adminToken, adminUser }: Settings,
  ) {
    if (adminToken)
      this.operator = {
        caller: { user: canonicalUser(adminUser), role: AccessRole.ADMIN, groups: [] },
        secretHash: hashOf(adminToken),
      };
  }

  /** Who is calling, and in which workspace: the one asked for, or else the token's own. */
  async identify(
    authorization: string | null,
    asked: string,
  ): Promise<{ caller: Caller; workspace: string; isOperator?: true }> {
    const bearer = /^bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
    if (!bearer)
      throw new Refusal('unauthenticated', 'the call has no `authorization: Bearer TOKEN`');
    if (this.operator && matches(bearer, this.operator.secretHash))
      return { caller: this.operator.caller, workspace: asked, isOperator: true };

    const [, workspace = '', id = '', secret = ''] = TOKEN.exec(bearer) ?? [];
    const token = await this.log.find(tokenAggregate, { workspace, id });
    if (!token || token.revoked || !matches(secret, token.secretHash))
      throw new Refusal('unauthenticated', 'the token is not valid, or has been revoked');
    if (asked !== '' && asked !== workspace)
      throw new Refusal('forbidden', `the token is for the workspace ${workspace}`);
    return { caller: { user: token.user, role: token.role, groups: token.groups }, workspace };
  }
}

function hashOf(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

function matches(secret: string, hash: string): boolean {
  return timingSafeEqual(Buffer.from(hashOf(secret)), Buffer.from(hash));
}
