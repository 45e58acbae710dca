const VENDORED =
  /(^|\/)(node_modules|bower_components|vendor|third[_-]?party|Pods|site-packages|\.?venv|\.terraform|\.yarn|dist)\//;
// Only near the root: further down, `com/example` is a Java package.
const SAMPLES =
  /^([^/]+\/){0,3}_*(examples?|samples?|demos?|fixtures?|testdata|tests?|e2e|benchmarks?|playground)_*\//i;
const SIDE_PROJECT = /^(docs?|documentation|website|tools|scripts|\.[^/]+)\//i;

/** Whether a file is the source's own, rather than copied in or a sample. */
export function isOwnFile(path: string): boolean {
  return !VENDORED.test(path) && !SAMPLES.test(path);
}

/** Whether a file belongs to the site or tooling that comes with a project of any kind. */
export function isSideProject(path: string): boolean {
  return SIDE_PROJECT.test(path);
}

export function depthOf(path: string): number {
  return path.split('/').length - 1;
}

export function fileNameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
