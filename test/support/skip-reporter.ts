import type { Reporter, TestModule } from "vitest/node";

/** Names each test that skipped itself, with its reason. The default reporter only counts them. */
export class SkipReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]) {
    for (const test of modules.flatMap((module) => [...module.children.allTests("skipped")])) {
      const { note } = test.result() as { note?: string };
      if (note) console.log(`SKIPPED (${note}): ${test.fullName}`);
    }
  }
}
