import type { IssueFacts, Remark } from '../runtime-port.js';

const CRITERION = '\n\nAcceptance, as the local model reads it: ';

/** The user's own words come first and whole, whatever a small model made of them. */
export function issueBody(request: string, criterion: string, chat: string): string {
  return request + CRITERION + criterion + (chat && `\n\nEarlier in the chat:\n${chat}`);
}

/** What an issue asks for. A small model's title and criterion would only mislead the next one. */
export function askedIn({ title, body }: IssueFacts): string {
  const mark = body.lastIndexOf(CRITERION);
  if (mark >= 0) return body.slice(0, mark).trim();
  return body.includes(title) ? body.trim() : `${title}\n${body}`.trim();
}

/** Whether the text is about a check that fails now. */
export function mendsCheck(text: string): boolean {
  return (
    /\b(tests?|specs?|suite|checks?|build|ci|lint(er)?)\b/i.test(text) &&
    /\b(fail\w*|pass(es|ing)?|broken?|red|green|fix)\b/i.test(text)
  );
}

export function transcript(remarks: Remark[]): string {
  return remarks.map(({ author, text }) => `${author}: ${text}`).join('\n');
}
