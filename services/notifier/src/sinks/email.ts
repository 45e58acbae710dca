import { connect } from 'node:net';
import { MailTls, type EmailSink, type Plain } from '@cadre/contracts';
import { clip, listed, oneLine, recipientsOf, Refusal, type SinkAnswer } from '@cadre/domain';
import { createTransport } from 'nodemailer';
import { secretIn, type Letter } from './letter.js';

const SUBJECT_CHARACTERS = 150;

/** What nodemailer adds to an error. A server's own words may echo the login, so they go unread. */
interface MailError extends Error {
  readonly code?: string;
  /** The system's code, where `code` is nodemailer's. */
  readonly originalCode?: string;
  readonly responseCode?: number;
  readonly recipient?: string;
  readonly rejectedErrors?: MailError[];
}

export async function sendEmail(sink: Plain<EmailSink>, letter: Letter): Promise<SinkAnswer> {
  const { host, port, tls, user, passwordEnv, from } = sink;
  const { workspace, notice, link, reached } = letter;
  const all = recipientsOf(sink, notice);
  if (all.length === 0)
    throw new Refusal(
      'invalid',
      `it has no address for ${listed(notice.addressedTo) || 'everyone'}`,
    );
  const to = all.filter((address) => !reached.includes(address));
  if (to.length === 0) return { kind: 'taken' };

  const transport = createTransport({
    host,
    port,
    secure: tls === MailTls.IMPLICIT,
    requireTLS: tls === MailTls.STARTTLS,
    ignoreTLS: tls === MailTls.NONE,
    auth: user ? { user, pass: secretIn(letter, passwordEnv) } : undefined,
    // On a socket of our own, the attempt's time limit ends a server that answers drop by drop.
    getSocket(_, give) {
      const socket = connect({ host, port, signal: letter.signal }).on('error', give);
      socket.once('connect', () => {
        give(null, { connection: socket.off('error', give).on('error', () => undefined) });
      });
    },
  });
  const domain = from.slice(from.indexOf('@') + 1);
  const [headline = ''] = notice.text.split('\n', 1);
  try {
    const sent = await transport.sendMail({
      envelope: { from, to },
      from: { name: 'Cadre', address: from },
      to: all,
      subject: clip(oneLine(`[${workspace}] ${headline}`), SUBJECT_CHARACTERS),
      text: [notice.text, link].filter(Boolean).join('\n\n'),
      date: new Date(notice.timeMs),
      messageId: `<${notice.id}@${domain}>`,
      // Mail programs show an issue's notices as one thread.
      references: notice.issue && `<${notice.issue}.${workspace}@${domain}>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
    });
    const refused: MailError[] = sent.rejectedErrors ?? [];
    return refused.length > 0 ? refusedBy(refused, to) : { kind: 'taken' };
  } catch (error) {
    return failureOf(error as MailError, to);
  }
}

function failureOf(error: MailError, to: string[]): SinkAnswer {
  const { code, responseCode: status, rejectedErrors } = error;
  if (rejectedErrors) return refusedBy(rejectedErrors, to);
  if (status === undefined) throw Object.assign(error, { code: error.originalCode ?? code });
  const refused = (what: string, final = false): SinkAnswer => ({
    kind: 'failed',
    error: `it answered ${status} to ${what}`,
    final,
  });
  switch (code) {
    case 'EAUTH':
      return refused('the login');
    case 'ETLS':
      return refused('STARTTLS; a server with no TLS needs tls: none');
    case 'EENVELOPE':
      return refused('the sender');
    case 'EMESSAGE':
      return refused('the message', status >= 500);
    default:
      return refused('the connection');
  }
}

function refusedBy(refusals: MailError[], to: string[]): SinkAnswer {
  const each = refusals.map(({ recipient, responseCode }) => `${responseCode} for ${recipient}`);
  return {
    kind: 'failed',
    error: `it answered ${listed(each)}`,
    final: refusals.every(({ responseCode = 0 }) => responseCode >= 500),
    reached: to.filter(
      (address) =>
        !refusals.some(({ recipient }) => recipient?.toLowerCase() === address.toLowerCase()),
    ),
  };
}
