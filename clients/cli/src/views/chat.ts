import {
  type ChatMessage,
  ChatMessageSchema,
  type ChatSummary,
  ChatSummarySchema,
  type GetChatResponse,
  type GetInboxResponse,
  MessageKind,
  nameOf,
} from '@cadre/contracts';
import { excerpt, indent, lines, paragraphs, section, table, words } from '../terminal/layout.js';
import { bold, dim } from '../terminal/style.js';
import type { View } from '../terminal/terminal.js';
import { issueBrief, issueJson, timeText } from './issue.js';
import { messageJson } from './message-json.js';
import { actorJson, who } from './waiting.js';

export function chatMessageJson(message: ChatMessage): Record<string, unknown> {
  return {
    ...messageJson(ChatMessageSchema, message, ['issue', 'plan']),
    ...actorJson('author', message.author),
  };
}

export function chatMessageText({ author, kind, issue, time, text }: ChatMessage): string {
  const about = dim(words(nameOf(MessageKind, kind), issue && `on ${issue}`));
  return lines(words(bold(who(author)), about, timeText(time)), indent(text));
}

export const chatList: View<ChatSummary[]> = {
  json: (chats) => chats.map((chat) => messageJson(ChatSummarySchema, chat)),
  text: (chats) =>
    table(
      ['Id', 'Last message', 'Request', ''],
      chats.map(({ id, updateTime, title, archived }) => [
        id,
        timeText(updateTime),
        excerpt(title, 64),
        archived ? dim('archived') : '',
      ]),
    ).trim() || 'No chats. Begin one with: cadre ask TEXT',
};

export const chatView: View<Pick<GetChatResponse, 'messages' | 'archived'>> = {
  json: ({ messages, archived }) => ({ messages: messages.map(chatMessageJson), archived }),
  text: ({ messages, archived }) =>
    paragraphs(messages.map(chatMessageText), archived && dim('This chat is archived.')),
};

/** In JSON it is one list: the issues, then each mention as `{ mention }`. */
export const inboxView: View<Pick<GetInboxResponse, 'issues' | 'mentions'>> = {
  json: ({ issues, mentions }) => [
    ...issues.map(issueJson),
    ...mentions.map((message) => ({ id: message.issue, mention: chatMessageJson(message) })),
  ],
  text: ({ issues, mentions }) =>
    paragraphs(
      issues.map((issue) => issueBrief.text(issue)),
      section('Mentions', paragraphs(mentions.map(chatMessageText))),
    ) || 'Nothing waits for you.',
};
