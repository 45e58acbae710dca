import { useVirtualizer } from '@tanstack/react-virtual';
import {
  createContext,
  type ReactNode,
  type Ref,
  use,
  useEffect,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';

const ScrollingElement = createContext<HTMLElement | null>(null);

interface ScrollerProps {
  label: string;
  className?: string;
  /** Keeps the end in view as the content grows, unless the reader has scrolled up. */
  followsEnd?: boolean;
  children: ReactNode;
}

/** A part of the page that scrolls, by keyboard too. Lists inside it draw only what it shows. */
export function Scroller({ label, className, followsEnd, children }: ScrollerProps): ReactNode {
  const [element, setElement] = useState<HTMLElement | null>(null);
  useLayoutEffect(() => {
    if (!followsEnd || !element?.firstElementChild) return undefined;
    let end = 0;
    const observer = new ResizeObserver(() => {
      const wasAtEnd = element.scrollTop >= end - 40;
      end = element.scrollHeight - element.clientHeight;
      if (wasAtEnd) element.scrollTo({ top: end });
    });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, [followsEnd, element]);
  return (
    <div ref={setElement} className="scroller" role="group" aria-label={label} tabIndex={0}>
      <div className={className}>
        <ScrollingElement value={element}>{children}</ScrollingElement>
      </div>
    </div>
  );
}

export interface ListHandle {
  show(index: number, align?: 'start' | 'auto'): void;
}

interface Props<Item> {
  items: readonly Item[];
  /** A usual row's height. Each is measured once it is drawn. */
  rowHeight: number;
  keyOf?: (item: Item) => string;
  /** Called while the last rows are in reach. */
  onEnd?: (() => unknown) | undefined;
  ref?: Ref<ListHandle>;
  /** What stands above the rows, given the first of them that is in view. */
  heading?: ((top: Item | undefined) => ReactNode) | undefined;
  children: (item: Item, index: number) => ReactNode;
}

const SPARE_PIXELS = 600;
const HEADING_PIXELS = 48;

export function VirtualList<Item>(props: Props<Item>): ReactNode {
  const { items, rowHeight, keyOf, onEnd, ref, heading, children } = props;
  const scroller = use(ScrollingElement);
  const list = useRef<HTMLDivElement>(null);
  const [offset, setOffset] = useState(0);

  // What stands above the list may grow at any time.
  useLayoutEffect(() => {
    if (!scroller?.firstElementChild) return undefined;
    const observer = new ResizeObserver(() => {
      const top = list.current?.getBoundingClientRect().top ?? 0;
      setOffset(Math.round(top - scroller.getBoundingClientRect().top + scroller.scrollTop));
    });
    observer.observe(scroller.firstElementChild);
    return () => observer.disconnect();
  }, [scroller]);

  // eslint-disable-next-line react-hooks/incompatible-library -- the build has no React Compiler
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller,
    initialOffset: () => scroller?.scrollTop ?? 0,
    estimateSize: () => rowHeight,
    overscan: Math.ceil(SPARE_PIXELS / rowHeight),
    scrollMargin: offset,
    scrollPaddingStart: HEADING_PIXELS,
    scrollPaddingEnd: 96,
    useFlushSync: false,
  });
  useImperativeHandle(ref, () => ({
    show: (index, align = 'auto') => virtualizer.scrollToIndex(index, { align }),
  }));

  const rows = virtualizer.getVirtualItems();
  const isAtEnd = rows.at(-1)?.index === items.length - 1;
  useEffect(() => {
    if (isAtEnd) onEnd?.();
  }, [isAtEnd, onEnd]);

  const top = virtualizer.getVirtualItemForOffset(
    (virtualizer.scrollOffset ?? 0) + HEADING_PIXELS + 1,
  );
  return (
    <>
      {heading?.(items[top?.index ?? 0])}
      <div ref={list} style={{ height: virtualizer.getTotalSize() }}>
        <div style={{ paddingTop: (rows[0]?.start ?? offset) - offset }}>
          {rows.map(({ index }) => {
            const item = items[index] as Item;
            return (
              <div
                key={keyOf?.(item) ?? index}
                ref={virtualizer.measureElement}
                data-index={index}
                className="virtual-row"
              >
                {children(item, index)}
              </div>
            );
          })}
        </div>
      </div>
    </>
  );
}
