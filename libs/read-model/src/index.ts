export * from './database.js';
export type { Figure } from './figures/read-figures.js';
export { REWORK_CAUSES, SPAN_SECONDS, type FigureName } from './figures/tally.js';
export * from './follower.js';
export type { IssueFilter } from './issue-filter.js';
export * from './light-view.js';
export { enforcePageToken, LARGEST_PAGE, PAGE_BYTES, sizeOfPage } from './pages.js';
export * from './queries.js';
export * from './rebuild.js';
