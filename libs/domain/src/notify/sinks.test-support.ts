import { MailTls, type EmailSink, type Plain, type Sink } from '@cadre/contracts';

export function aSink(name: string, fields: Partial<Plain<Sink>> = {}): Plain<Sink> {
  return {
    ...{ name, kinds: [], sources: [], labels: [], addressedTo: [] },
    ...{ timeoutMs: 15_000, maxAttempts: 12 },
    kind: { case: 'slack', value: { urlEnv: 'SLACK_URL', users: {} } },
    ...fields,
  };
}

export function aMailServer(fields: Partial<Plain<EmailSink>> = {}): Plain<EmailSink> {
  return {
    ...{ host: 'smtp.example.com', port: 587, tls: MailTls.STARTTLS, user: '', passwordEnv: '' },
    ...{ from: 'cadre@example.com', to: [], users: {}, domain: '' },
    ...fields,
  };
}
