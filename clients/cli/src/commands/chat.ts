import type { Command } from 'commander';
import { everyPage } from '../api/pages.js';
import { Follower } from '../follow/follower.js';
import { outcomeExitStatus, outcomeOf } from '../follow/outcome.js';
import type { Session } from '../session.js';
import { chatList, chatView } from '../views/chat.js';
import { outcomeView } from '../views/plan.js';

interface AskOptions {
  chat?: string;
  wait?: boolean;
}

export function addChatCommands(program: Command, session: Session): void {
  program
    .command('ask <text>')
    .description('send a request to the team')
    .option('--chat <id>', 'continue this chat')
    .option('--wait', 'follow it to the report, or until only a person can move it')
    .action((text: string, options: AskOptions) => ask(session, text, options));

  const chat = program.command('chat').description('read and archive chats');
  chat
    .command('list')
    .description('list chats, newest first')
    .action(async () => {
      const { chats } = await session.api();
      const pages = await everyPage((pageToken) => chats.listChats({ pageSize: 1000, pageToken }));
      session.terminal.show(
        chatList,
        pages.flatMap((page) => page.chats),
      );
    });
  chat
    .command('show <id>')
    .description("show a chat's messages")
    .action(async (id: string) => {
      const { chats } = await session.api();
      const pages = await everyPage((pageToken) => chats.getChat({ id, pageToken }));
      session.terminal.show(chatView, {
        messages: pages.toReversed().flatMap(({ messages }) => messages),
        archived: pages.some(({ archived }) => archived),
      });
    });
  chat
    .command('archive <id>')
    .description('close a chat to new requests')
    .action(async (id: string) => {
      await (await session.api()).chats.archiveChat({ id });
      session.terminal.confirm(`Archived ${id}.`, { chat: id, archived: true });
    });
}

async function ask(session: Session, text: string, options: AskOptions): Promise<void> {
  const { terminal } = session;
  const api = await session.api();
  const follower = options.wait && (await new Follower(api, terminal).begin());
  const { chat, plan } = await api.chats.ask({ text, chat: options.chat });
  if (!follower) {
    terminal.confirm(`Asked in chat ${chat}. Follow it with: cadre plan wait ${plan}`, {
      chat,
      plan,
    });
    return;
  }
  terminal.note(String, `Asked in chat ${chat}.`);
  await followToOutcome(session, follower, plan);
}

export async function followToOutcome(
  session: Session,
  follower: Follower,
  plan: string,
): Promise<void> {
  const api = await session.api();
  const outcome = await follower.until(plan, () => outcomeOf(api, plan));
  session.terminal.show(outcomeView, outcome);
  session.exitStatus = outcomeExitStatus(outcome);
}
