import {
  NoticeKind,
  type Config,
  type Fact,
  type MessagePosted,
  type Notice,
  type Plain,
} from '@cadre/contracts';
import { clip, distinct } from '../text.js';
import { takes } from './sink.js';

/** What sinks need to know of a message, beside its text. */
export type News = Pick<Plain<Notice>, 'kind' | 'sources' | 'labels' | 'addressedTo'>;

/** One without news, such as a reply or a diary entry, goes to no sink. */
export type Message = Plain<MessagePosted> & {
  readonly news?: News;
  /** It is not posted unless a sink takes it. */
  readonly onlyForSinks?: boolean;
};

/** The id and time that a notice takes from the commit that it tells of. */
export type Occasion = Pick<Plain<Notice>, 'id' | 'timeMs'>;

const NOTICE_CHARACTERS = 16_000;

export function newsAbout(
  kind: NoticeKind,
  work: readonly { readonly source: string; readonly labels: readonly string[] }[],
  addressedTo: readonly string[] = [],
): News {
  return {
    kind,
    sources: distinct(work.map(({ source }) => source).filter(Boolean)),
    labels: distinct(work.flatMap(({ labels }) => labels)),
    // How many of a group must approve is no part of its name.
    addressedTo: distinct(addressedTo.map((who) => who.replace(/^(group:[^:]+):\d+$/, '$1'))),
  };
}

/** A message and what it owes to sinks are one commit, so neither is ever there without the other. */
export function postMessage(
  { news, onlyForSinks, ...message }: Message,
  occasion: Occasion,
  { notify, sources }: Pick<Plain<Config>, 'notify' | 'sources'>,
): Fact[] {
  const posted: Fact = { case: 'messagePosted', value: message };
  if (!news) return [posted];
  const { issue, plan, chat, text } = message;
  const notice = { ...occasion, ...news, issue, plan, chat, text: clip(text, NOTICE_CHARACTERS) };
  const sinks = notify.filter((sink) => takes(sink, notice, sources)).map(({ name }) => name);
  if (sinks.length > 0) return [posted, { case: 'deliveryRequested', value: { notice, sinks } }];
  return onlyForSinks ? [] : [posted];
}

/** It is for the user who asked, so that it proves their address too. */
export function testNotice(occasion: Occasion, workspace: string, user: string): Plain<Notice> {
  return {
    ...occasion,
    ...newsAbout(NoticeKind.TEST, [], [user]),
    text: `This is a test: ${user} checks that notices from ${workspace} arrive here.`,
    issue: '',
    plan: '',
    chat: '',
  };
}

/** The console's page for what a notice is about. Empty where the console's address is unknown. */
export function linkTo(
  { issue }: Plain<Notice>,
  workspace: string,
  publicUrl: string | undefined,
): string {
  if (!publicUrl) return '';
  return `${publicUrl}/w/${workspace}${issue && `/issues/${issue}`}`;
}
