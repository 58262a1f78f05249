const EXIT_LIMIT_MS = 9500;

/**
 * Resolves at the first request to stop, and ends the process if it is still there 9.5 s later. Repeats are ignored,
 * since npm passes on a Ctrl-C that the terminal has already delivered.
 */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"]) {
      process.on(signal, () => {
        setTimeout(() => process.exit(), EXIT_LIMIT_MS).unref();
        resolve();
      });
    }
  });
}
