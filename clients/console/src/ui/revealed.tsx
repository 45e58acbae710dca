import { Fragment, type ReactNode } from 'react';

/** Control characters but the tab, and those that take no room or reorder the text around them. */
const INVISIBLE = /((?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;

/** An approver must see what a compiler or a shell sees, so an invisible character is spelled out. */
export function revealed(text: string): ReactNode {
  const parts = text.split(INVISIBLE);
  if (parts.length === 1) return text;
  return parts.map((part, index) => {
    if (index % 2 === 0) return part;
    const code = (part.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    return part === '\r' ? (
      <span key={index} className="muted">
        ␍
      </span>
    ) : (
      <mark key={index}>U+{code}</mark>
    );
  });
}

/** For a command, whose line breaks need no spelling out. */
export function revealedLines(text: string): ReactNode {
  return text.split('\n').map((line, index) => (
    <Fragment key={index}>
      {index > 0 && '\n'}
      {revealed(line)}
    </Fragment>
  ));
}
