import { defineConfig } from 'vitest/config';
import { OFFLINE } from './test/cloud/emulator/offline.ts';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
    env: OFFLINE,
  },
});
