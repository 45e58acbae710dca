// `npm run bench [NAME…]` runs the named benchmarks, or all of them. Each prints its own figures.
const BENCHMARKS: Record<string, () => Promise<{ run(): Promise<void> }>> = {
  epic: () => import('./epic.js'),
  forge: () => import('./forge.js'),
  dispatch: () => import('./dispatch.js'),
  creation: () => import('./creation.js'),
  lifecycle: () => import('./lifecycle.js'),
  scale: () => import('./scale.js'),
};

async function main(names: string[]) {
  const unknown = names.find((name) => !Object.hasOwn(BENCHMARKS, name));
  if (unknown !== undefined) {
    console.error(`there is no benchmark ${unknown}: name ${Object.keys(BENCHMARKS).join(' or ')}`);
    process.exitCode = 2;
    return;
  }
  for (const name of names.length > 0 ? names : Object.keys(BENCHMARKS)) {
    await (await BENCHMARKS[name]!()).run();
  }
}

void main(process.argv.slice(2));
