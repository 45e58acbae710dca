import type {
  DescMessage,
  DescMethodUnary,
  MessageInitShape,
  MessageShape,
} from '@bufbuild/protobuf';
import {
  type InfiniteData,
  keepPreviousData,
  QueryClient,
  useInfiniteQuery,
  type UseInfiniteQueryResult,
  useMutation,
  type UseMutationResult,
  useQuery,
  useQueryClient,
  type UseQueryOptions,
  type UseQueryResult,
} from '@tanstack/react-query';
import { createContext, use, useRef } from 'react';
import { isPassing, log, transport } from './transport.js';

/** The workspace that every call beneath it is for. */
export const WorkspaceName = createContext('');

/** The first part of a query's key says what makes it stale: any commit, a config, or nothing. */
export type Freshness = 'commits' | 'config' | 'fixed';

type Options<Data> = Pick<UseQueryOptions<Data>, 'enabled' | 'placeholderData'> & {
  follows?: Freshness;
};

export function newQueryClient(): QueryClient {
  return new QueryClient({
    defaultOptions: {
      queries: {
        // The event stream says when to ask again.
        staleTime: Infinity,
        // A server on this machine answers with no network, and a decision must never wait in a queue.
        networkMode: 'always',
        retry: (failures, error) => failures < 2 && isPassing(error),
      },
      mutations: { networkMode: 'always' },
    },
  });
}

export async function call<In extends DescMessage, Out extends DescMessage>(
  method: DescMethodUnary<In, Out>,
  input: object,
  signal?: AbortSignal,
): Promise<MessageShape<Out>> {
  const request = input as MessageInitShape<In>;
  return (await transport.unary(method, signal, undefined, undefined, request)).message;
}

/** A method's answer, kept up to date. */
export function useCall<In extends DescMessage, Out extends DescMessage>(
  method: DescMethodUnary<In, Out>,
  input: MessageInitShape<In>,
  { follows = 'commits', ...options }: Options<MessageShape<Out>> = {},
): UseQueryResult<MessageShape<Out>> {
  const request = { workspace: use(WorkspaceName), ...input };
  return useQuery({
    queryKey: keyOf(follows, method.name, request),
    queryFn: ({ signal }) => call(method, request, signal),
    ...options,
  });
}

/** The pages of a list so far. While a new filter loads, the last one's pages stay. */
export function usePages<In extends DescMessage, Out extends DescMessage>(
  method: DescMethodUnary<In, Out>,
  input: MessageInitShape<In>,
  follows: Freshness = 'commits',
): UseInfiniteQueryResult<InfiniteData<MessageShape<Out>>> {
  const request = { workspace: use(WorkspaceName), ...input };
  return useInfiniteQuery({
    queryKey: keyOf(follows, `${method.name} pages`, request),
    queryFn: ({ signal, pageParam }) => call(method, { ...request, pageToken: pageParam }, signal),
    initialPageParam: '',
    getNextPageParam: (page) => (page as { nextPageToken?: string }).nextPageToken || undefined,
    placeholderData: keepPreviousData,
    // Every loaded page is asked for again on a change, so a list that is left starts small again.
    gcTime: 0,
  });
}

/** What fetches a list's next page, while there is one and nothing is on its way. */
export function moreOf(pages: UseInfiniteQueryResult): (() => unknown) | undefined {
  return pages.hasNextPage && !pages.isFetching && !pages.isError ? pages.fetchNextPage : undefined;
}

/** A command. Sent again unchanged after a failure, it takes effect once. */
export function useCommand<In extends DescMessage, Out extends DescMessage>(
  method: DescMethodUnary<In, Out>,
): UseMutationResult<MessageShape<Out>, Error, MessageInitShape<In>> {
  const workspace = use(WorkspaceName);
  const queries = useQueryClient();
  const unconfirmed = useRef<{ input: string; key: string }>(undefined);
  return useMutation({
    mutationFn: async (input: MessageInitShape<In>) => {
      const text = JSON.stringify(input);
      if (unconfirmed.current?.input !== text) unconfirmed.current = { input: text, key: newKey() };
      const idempotencyKey = unconfirmed.current.key;
      const reply = await call(method, { ...input, workspace, idempotencyKey });
      unconfirmed.current = undefined;
      return reply;
    },
    onSettled: () => void refresh(queries, ['commits', 'config']),
  });
}

/** A diff or a transcript. An empty hash is how a message says that it has none. */
export function useBlob(hash: string): UseQueryResult<string> {
  const workspace = use(WorkspaceName);
  return useQuery({
    queryKey: keyOf('fixed', 'ReadBlob', { workspace, hash }),
    queryFn: async ({ signal }) => (hash ? (await readBlob(workspace, hash, signal)).text() : ''),
    gcTime: 60_000,
  });
}

export async function readBlob(
  workspace: string,
  hash: string,
  signal?: AbortSignal,
): Promise<Blob> {
  const parts: BlobPart[] = [];
  for await (const { data } of log.readBlob({ workspace, hash }, { signal }))
    parts.push(data as BlobPart);
  return new Blob(parts, { type: 'application/octet-stream' });
}

export async function refresh(queries: QueryClient, kinds: readonly Freshness[]): Promise<void> {
  const stale = {
    predicate: ({ queryKey }: { queryKey: readonly unknown[] }) =>
      kinds.includes(queryKey[0] as Freshness),
  };
  // An answer that is on its way may be older than the change.
  await queries.cancelQueries(stale);
  await queries.invalidateQueries(stale);
}

export function keyOf(follows: Freshness, name: string, request: object): unknown[] {
  const text = JSON.stringify(request, (_, value: unknown) =>
    typeof value === 'bigint' ? String(value) : value,
  );
  return [follows, name, text];
}

/** `crypto.randomUUID` is missing on plain HTTP. */
function newKey(): string {
  return `console-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
}
