import { isSafeIssuer, Refusal, type ClaimNames } from '@cadre/domain';
import { readVariables } from '@cadre/platform';
import { z } from 'zod';

export interface OidcSettings {
  readonly issuer: string;
  readonly clientId: string;
  readonly clientSecret?: string | undefined;
  readonly cliClientId: string;
  /** A token must be meant for one of these. */
  readonly audiences: string[];
  /** Undefined for the usual ones that the provider has. */
  readonly scopes?: string[] | undefined;
  readonly claims: ClaimNames;
  readonly sessionMs: number;
}

const words = z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean));

const variables = z.object({
  CADRE_OIDC_ISSUER: z
    .url()
    .refine(isSafeIssuer, 'must begin with https://, unless it is on this machine')
    .optional(),
  CADRE_OIDC_CLIENT_ID: z.string().trim().optional(),
  CADRE_OIDC_CLIENT_SECRET: z.string().trim().optional(),
  CADRE_OIDC_CLI_CLIENT_ID: z.string().trim().optional(),
  CADRE_OIDC_AUDIENCES: words.default([]),
  CADRE_OIDC_SCOPES: words.optional(),
  CADRE_OIDC_USER_CLAIM: z.string().trim().default('email'),
  CADRE_OIDC_GROUPS_CLAIM: z.string().trim().default('groups'),
  CADRE_OIDC_SESSION_HOURS: z.coerce.number().positive().max(720).default(8),
});

/** Undefined for a deployment that takes only tokens. */
export function oidcSettings(env: NodeJS.ProcessEnv): OidcSettings | undefined {
  const values = readVariables(variables, env);
  const { CADRE_OIDC_ISSUER: issuer, CADRE_OIDC_CLIENT_ID: clientId } = values;
  if (!issuer && !clientId) return undefined;
  if (!issuer || !clientId)
    throw new Refusal('invalid', 'set both CADRE_OIDC_ISSUER and CADRE_OIDC_CLIENT_ID, or neither');
  const cliClientId = values.CADRE_OIDC_CLI_CLIENT_ID ?? clientId;
  return {
    issuer,
    clientId,
    clientSecret: values.CADRE_OIDC_CLIENT_SECRET,
    cliClientId,
    audiences: [clientId, cliClientId, ...values.CADRE_OIDC_AUDIENCES],
    scopes: values.CADRE_OIDC_SCOPES,
    claims: { user: values.CADRE_OIDC_USER_CLAIM, groups: values.CADRE_OIDC_GROUPS_CLAIM },
    sessionMs: values.CADRE_OIDC_SESSION_HOURS * 3_600_000,
  };
}
