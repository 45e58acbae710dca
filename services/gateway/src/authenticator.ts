import { randomBytes, timingSafeEqual } from 'node:crypto';
import { TokenState, type Plain, type TokenCreated } from '@cadre/contracts';
import { canonicalUser, Refusal, stateOfToken, tokenAggregate, type Identity } from '@cadre/domain';
import { EventLog, sha256, SHARED, type Cause } from '@cadre/event-log';
import { Settings } from '@cadre/platform';
import { Injectable } from '@nestjs/common';
import { IdentityProvider } from './sign-in/identity-provider.js';

const TOKEN = /^cadre\.([\w-]+)\.([\w-]+)\.([\w-]+)$/;
const JWT = /^[\w-]+\.[\w-]+\.[\w-]*$/;

/** Makes tokens, and tells who a bearer is. */
@Injectable()
export class Authenticator {
  private readonly operator?: { identity: Identity; secretHash: string };

  constructor(
    private readonly log: EventLog,
    private readonly provider: IdentityProvider,
    { adminToken, adminUser }: Settings,
  ) {
    if (adminToken)
      this.operator = {
        identity: { kind: 'operator', user: canonicalUser(adminUser), groups: [] },
        secretHash: sha256(adminToken),
      };
  }

  /** A token of the workspace `SHARED` is a browser's session. */
  async issue(
    workspace: string,
    holder: Omit<Plain<TokenCreated>, 'secretHash'>,
    cause: Cause,
  ): Promise<{ id: string; token: string }> {
    const secret = randomBytes(32).toString('base64url');
    const value = { ...holder, secretHash: sha256(secret) };
    const { id, secretHash } = await this.log.begin(
      tokenAggregate,
      { workspace, prefix: 't' },
      cause,
      () => [{ case: 'tokenCreated', value }],
    );
    if (secretHash !== value.secretHash)
      throw new Refusal(
        'wrong_state',
        `this idempotency key made the token ${id}, which is shown only once; revoke it if it was lost`,
      );
    return { id, token: `cadre.${workspace}.${id}.${secret}` };
  }

  async identify(authorization: string | null): Promise<Identity> {
    const bearer = /^bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
    if (!bearer)
      throw new Refusal('unauthenticated', 'the call has no `authorization: Bearer TOKEN`');
    if (this.operator && matches(bearer, this.operator.secretHash)) return this.operator.identity;
    if (this.provider.settings && JWT.test(bearer))
      return { kind: 'person', ...(await this.provider.verify(bearer)) };

    const [, workspace = '', id = '', secret = ''] = TOKEN.exec(bearer) ?? [];
    const token = await this.log.find(tokenAggregate, { workspace, id });
    const isSession = workspace === SHARED;
    if (
      !token ||
      token.revoked ||
      !matches(secret, token.secretHash) ||
      (isSession && !this.provider.settings)
    )
      throw new Refusal('unauthenticated', 'the token is not valid, or has been revoked');
    if (stateOfToken(token, this.log.now()) === TokenState.EXPIRED) {
      const remedy = isSession
        ? 'sign in again'
        : 'an admin makes another with: cadre token create';
      throw new Refusal('unauthenticated', `the token has expired; ${remedy}`);
    }
    const { user, groups, role } = token;
    return isSession
      ? { kind: 'person', user, groups, session: { workspace, id } }
      : { kind: 'token', user, groups, workspace, role };
  }
}

function matches(secret: string, hash: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(secret)), Buffer.from(hash));
}
