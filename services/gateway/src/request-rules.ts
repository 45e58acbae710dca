import type { DescMessage, Message, MessageShape } from '@bufbuild/protobuf';
import { reflect, type ReflectMessage } from '@bufbuild/protobuf/reflect';
import * as api from '@cadre/contracts';
import {
  byteLength,
  enforceLimit,
  enforceRequest,
  oneLine,
  Refusal,
  type LimitName,
} from '@cadre/domain';
import { isLogName } from '@cadre/event-log';
import { enforcePageToken } from '@cadre/read-model';

/** A refusal that is about one field of the request, named as in the protos: `draft.title`. */
export class BadField extends Refusal {
  constructor(
    readonly field: string,
    { code, message }: Refusal,
  ) {
    super(code, message);
  }
}

/** Throws a refusal to say no. */
type Rule<Value> = (value: Value) => void;
type Rules<Shape> = { [Field in keyof Shape]?: Rule<Shape[Field]> };

function demand(holds: boolean, complaint: string): void {
  if (!holds) throw new Refusal('invalid', complaint);
}

const within =
  (limit: LimitName): Rule<string> =>
  (text) =>
    enforceLimit(limit, byteLength(text));

const someText =
  (complaint: string): Rule<string> =>
  (text) => {
    demand(text.trim() !== '', complaint);
    within('comment')(text);
  };

const given =
  (name: string): Rule<string> =>
  (text) =>
    demand(text !== '', `the request names no ${name}`);

const inALine: Rule<string> = (text) =>
  enforceLimit('title', text.length > 2_000 ? text.length : Array.from(text).length);

const id = given('id');
const reason = within('comment');
const pageToken = enforcePageToken;
const filter = {
  text: inALine,
  label: inALine,
  source: inALine,
  assignee: inALine,
  parent: inALine,
};

function on<Schema extends DescMessage>(
  schema: Schema,
  rules: Rules<MessageShape<Schema>>,
): [DescMessage, Rules<Record<string, unknown>>] {
  return [schema, rules as Rules<Record<string, unknown>>];
}

/** What is wrong with a request whatever the state of things. The rules in libs/domain say the rest. */
const RULES = new Map([
  on(api.AskRequestSchema, { text: enforceRequest }),
  on(api.ListChatsRequestSchema, { pageToken }),
  on(api.GetChatRequestSchema, { id, pageToken }),
  on(api.ArchiveChatRequestSchema, { id }),
  on(api.GetPlanRequestSchema, { id }),
  on(api.AcceptPlanRequestSchema, {
    id,
    issues: ({ length }) => enforceLimit('issues in a plan', length),
  }),
  on(api.RefusePlanRequestSchema, { id, reason }),
  on(api.CreateIssueRequestSchema, {
    draft: (draft) => demand(draft !== undefined, 'an issue needs a title'),
  }),
  on(api.IssueDraftSchema, {
    title: (title) => {
      demand(oneLine(title) !== '', 'an issue needs a title');
      inALine(oneLine(title));
    },
    body: within('description'),
    writePaths: ({ length }) => enforceLimit('write paths', length),
    blockedBy: ({ length }) => enforceLimit('blockers', length),
  }),
  on(api.GetIssueRequestSchema, { id }),
  on(api.ListIssuesRequestSchema, { ...filter, pageToken }),
  on(api.CountIssuesRequestSchema, filter),
  on(api.GetInboxRequestSchema, { pageToken }),
  on(api.StartIssueRequestSchema, { id }),
  on(api.CancelIssueRequestSchema, { id, reason }),
  on(api.RetryIssueRequestSchema, { id, guidance: reason }),
  on(api.CommentOnIssueRequestSchema, { id, text: someText('a comment needs some text') }),
  on(api.DropBlockerRequestSchema, { id, blocker: given('blocker') }),
  on(api.ApproveIssueRequestSchema, { id }),
  on(api.RejectIssueRequestSchema, { id, reason: someText('a rejection needs a reason') }),
  on(api.RemoveApproverRequestSchema, { id, approver: given('approver') }),
  on(api.UndoIssueRequestSchema, { id }),
  on(api.WatchOutputRequestSchema, {
    correlation: (text) =>
      demand(text === '' || isLogName(text), 'the correlation is not the id of a plan or an issue'),
  }),
  on(api.FindCommitRequestSchema, {
    commit: (digits) =>
      demand(
        /^[0-9a-f]{7,64}$/i.test(digits),
        'a commit is named by at least 7 hex digits of its id',
      ),
  }),
  on(api.EraseRequestSchema, { id, reason }),
  on(api.CreateTokenRequestSchema, {
    role: (role) => demand(role !== api.AccessRole.UNSPECIFIED, 'a token needs a role'),
  }),
  on(api.ListTokensRequestSchema, { pageToken }),
  on(api.GetDiaryRequestSchema, { pageToken }),
  on(api.GetUsageRequestSchema, {
    utcOffsetMinutes: (minutes) =>
      demand(Math.abs(minutes) <= 18 * 60, 'a time zone is within 18 hours of UTC'),
  }),
]);

/** Refuses the first field that breaks a rule, or holds a number that its enum lacks. */
export function validate(schema: DescMessage, request: Message): void {
  validateAt('', reflect(schema, request, false));
}

function validateAt(prefix: string, message: ReflectMessage): void {
  const rules = RULES.get(message.desc);
  for (const field of message.fields) {
    const path = prefix + field.name;
    try {
      rules?.[field.localName]?.((message.message as Record<string, unknown>)[field.localName]);
      if (field.fieldKind === 'map' || !(field.enum ?? field.message) || !message.isSet(field))
        continue;
      const values = field.fieldKind === 'list' ? [...message.get(field)] : [message.get(field)];
      for (const [at, value] of values.entries()) {
        if (field.enum)
          demand((value as number) in field.enum.value, `${path} cannot be ${String(value)}`);
        else
          validateAt(
            field.fieldKind === 'list' ? `${path}[${at}].` : `${path}.`,
            value as ReflectMessage,
          );
      }
    } catch (error) {
      throw error instanceof Refusal && !(error instanceof BadField)
        ? new BadField(path, error)
        : error;
    }
  }
}
