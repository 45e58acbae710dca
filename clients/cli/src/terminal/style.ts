export type Style = (text: string) => string;

// Always painted. The terminal takes the paint off for a stream that has no colour.
function style(on: number, off: number): Style {
  return (text) => text && `\x1b[${on}m${text}\x1b[${off}m`;
}

export const normal: Style = (text) => text;
export const bold = style(1, 22);
export const dim = style(2, 22);
export const red = style(31, 39);
export const green = style(32, 39);
export const yellow = style(33, 39);
export const cyan = style(36, 39);
