import type { Plain, SlackSink } from '@cadre/contracts';
import { clip, type SinkAnswer } from '@cadre/domain';
import type { Letter } from './letter.js';
import { postJson, urlIn } from './post-json.js';

/** Slack refuses a section with more. */
const SECTION_CHARACTERS = 3_000;
const PINGS = 50;

export function sendToSlack(sink: Plain<SlackSink>, letter: Letter): Promise<SinkAnswer> {
  const body = JSON.stringify(messageOf(sink, letter));
  return postJson(urlIn(letter, sink.urlEnv), body, {}, letter.signal);
}

/** Only what the config and Cadre supply is markup. The notice's own text never is. */
function messageOf({ users }: Plain<SlackSink>, { workspace, notice, link }: Letter): object {
  // A cut leaves no part of an escape or of a character behind.
  const text = clip(escaped(notice.text), SECTION_CHARACTERS).replace(/(&\w*|\p{Cs})…$/u, '…');
  const pings = Object.entries(users)
    .filter(([who]) => notice.addressedTo.includes(who))
    .slice(0, PINGS)
    .map(([, id]) => (id.startsWith('S') ? `<!subteam^${id}>` : `<@${id}>`));
  const open = link ? [`<${escaped(link)}|Open ${notice.issue || workspace} in Cadre>`] : [];
  const markup = [...pings, ...open].join(' ');
  return {
    text,
    mrkdwn: false,
    parse: 'none',
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: 'section', text: { type: 'plain_text', text, emoji: false } },
      ...(markup
        ? [{ type: 'section', text: { type: 'mrkdwn', text: markup, verbatim: true } }]
        : []),
      { type: 'context', elements: [{ type: 'plain_text', text: `${workspace} · ${notice.id}` }] },
    ],
  };
}

function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
