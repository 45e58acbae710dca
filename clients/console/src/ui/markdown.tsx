import './markdown.css';
import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkBreaks from 'remark-breaks';
import remarkGfm from 'remark-gfm';
import { Link } from 'wouter';
import { ErrorBoundary } from 'react-error-boundary';
import { linkIssues } from './issue-links.js';

// Parsing takes time by the square of some texts' length, and of how deeply lists nest.
const LONGEST_PARSED = 20_000;
const TOO_DEEP = /^(?:[ \t]*(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){50}/m;
const OUTSIDE = /^(https?:\/\/|mailto:)/i;
const ISSUE = /^\/issues\/[\w-]+$/;

export function SafeLink({
  href = '',
  children,
}: {
  href?: string;
  children?: ReactNode;
}): ReactNode {
  if (ISSUE.test(href))
    return (
      <Link className="link" href={href}>
        {children}
      </Link>
    );
  if (!OUTSIDE.test(href)) return children;
  return (
    <a className="link" href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

/** A text's headings take no part in the page's outline. */
function Heading({ children }: { children?: ReactNode }): ReactNode {
  return <p className="heading">{children}</p>;
}

const COMPONENTS: Components = {
  a: SafeLink,
  // Fetching an image would tell its host what was read, so it is only ever a link.
  img: ({ src, alt }) => <SafeLink href={src}>[image{alt ? `: ${alt}` : ''}]</SafeLink>,
  input: ({ checked }) => (
    <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Met' : 'Open'} />
  ),
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((tag) => [tag, Heading])),
};

const PLUGINS = [remarkGfm, remarkBreaks, linkIssues];

/** What a user or an agent wrote. Any HTML in it is shown as text. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const plain = <p className="verbatim">{text}</p>;
  return (
    <div className="prose">
      {text.length > LONGEST_PARSED || TOO_DEEP.test(text) ? (
        plain
      ) : (
        <ErrorBoundary fallback={plain} resetKeys={[text]}>
          <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
            {text}
          </ReactMarkdown>
        </ErrorBoundary>
      )}
    </div>
  );
});
