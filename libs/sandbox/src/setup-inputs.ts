import type { Checkout } from '@cadre/git';
import { readInside } from './checkout-files.js';

const PLAIN_INSTALL = /^(npm (ci|install|i)|pnpm (install|i)|yarn( install)?)( +--[\w=-]+)*$/;

const INSTALL_INPUT =
  /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-[\w-]+\.yaml|\.(npm|yarn|nvm)rc[.\w]*|\.tool-versions)$|(^|\/)(\.yarn|patches)\//;

/** What makes an install read more than manifests: the project's own scripts and local packages. */
const READS_SOURCES =
  /"((pre|post)?(install|prepare)|prepublish|injected)"\s*:|"(file:|\.\.?\/[^"]*\.tgz)/;
const BUILDS_SOURCES = /(^|\/)(binding\.gyp|\.pnpmfile\.\w+)$/;

/**
 * Everything in the checkout that a set-up's result depends on. That is the whole tree, unless the
 * command is a JavaScript install that reads only manifests and lock files.
 */
export async function setupInputs(
  command: string,
  tree: string,
  checkout: Checkout,
  folder: string,
): Promise<string[]> {
  if (!PLAIN_INSTALL.test(command.trim())) return [tree];
  const entries = await checkout.entries();
  if (entries.some(({ path }) => BUILDS_SOURCES.test(path))) return [tree];
  const inputs = entries.filter(({ path }) => INSTALL_INPUT.test(path));
  for (const { path } of inputs.filter((each) => each.path.endsWith('package.json'))) {
    const manifest = await readInside(folder, path);
    if (manifest === undefined || READS_SOURCES.test(manifest)) return [tree];
  }
  return inputs.map(({ path, id }) => `${id} ${path}`);
}
