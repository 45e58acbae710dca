import { columns } from '../terminal/layout.js';
import { green, red, yellow } from '../terminal/style.js';
import type { View } from '../terminal/terminal.js';

export interface Finding {
  name: string;
  status: 'ok' | 'note' | 'failed';
  /** With the remedy, unless it is ok. */
  detail: string;
}

const STYLES = { ok: green, note: yellow, failed: red };

export const findingsView: View<Finding[]> = {
  json: (findings) => findings,
  text: (findings) =>
    columns(findings.map(({ name, status, detail }) => [STYLES[status](status), name, detail])),
};
