import { build } from 'esbuild';

// Some bundled packages are CommonJS and require Node's own modules when they load.
const REQUIRE =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";

/** Every source file that has gone into a bundle so far. */
export const bundled = new Set();

/** Bundles entry points as ES modules for Node. `options` are esbuild's. */
export async function bundle(options) {
  const { metafile } = await build({
    metafile: true,
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node26',
    mainFields: ['module', 'main'],
    banner: { js: REQUIRE },
    // Less to parse at start-up. Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    logLevel: 'warning',
    ...options,
  });
  for (const { inputs } of Object.values(metafile.outputs)) for (const file of Object.keys(inputs)) bundled.add(file);
}
