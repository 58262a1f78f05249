import type { Change } from "../../../src/store/index.js";
import type { Host } from "./port.js";

/** What each half of the adapter needs. */
export interface Link {
  host: Host;
  run<T>(change: Change<T>): Promise<T>;
}

export function report({ host }: Pick<Link, "host">, error: unknown): void {
  try {
    host.onError?.(error instanceof Error ? error : new Error(String(error)));
  } catch {
    // There is nobody left to tell.
  }
}

/** Calls the host's code. Undefined if that throws, or if `signal` aborts first. */
export async function attempt<T>(link: Link, call: () => T | Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  if (signal.aborted) return undefined;
  let giveUp = (): void => {};
  const aborted = new Promise<undefined>((resolve) => {
    giveUp = () => resolve(undefined);
  });
  signal.addEventListener("abort", giveUp);
  try {
    return await Promise.race([aborted, call()]);
  } catch (error) {
    report(link, error);
    return undefined;
  } finally {
    signal.removeEventListener("abort", giveUp);
  }
}
