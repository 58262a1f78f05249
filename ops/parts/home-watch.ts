import { SECOND } from "../../src/base/index.js";
import type { Alert } from "../../src/ports/index.js";
import { DISK_LOW, lossOfFile, lowDisk, markFault, STORE_LOST } from "../home/disk.js";
import type { Home } from "../home/home.js";
import { storeFile } from "../home/stores.js";
import type { Parts } from "./parts.js";

const ROUND_MS = 2 * SECOND;

/**
 * Marks the store's fault in the home. With `raisesAlerts` it also tells of a disk that is filling up, and of a store that
 * is deleted under the bridge. Returns a function that stops it.
 */
export function watchHome(
  { folder, config }: Home,
  { clock, engine, setAlert }: Parts,
  raisesAlerts: boolean,
): () => void {
  const known = new Map<string, string | null>();
  let timer: unknown;

  /** What cannot be read or written just now is tried again in the next round. */
  async function follow(name: string, look: () => Alert | null, act: (alert: Alert | null) => unknown): Promise<void> {
    try {
      const alert = look();
      if (known.get(name) !== (alert?.cause ?? null)) await act(alert);
      known.set(name, alert?.cause ?? null);
    } catch {}
  }

  function round(): void {
    timer = clock.setTimeout(round, ROUND_MS);
    const raise = (cause: string, look: () => Alert | null) => follow(cause, look, (alert) => setAlert(cause, alert));
    void follow(
      "fault",
      () => engine.fault,
      (alert) => markFault(folder, alert?.cause ?? null),
    );
    if (!raisesAlerts || engine.fault) return;
    void raise(DISK_LOW, () => lowDisk(folder));
    void raise(STORE_LOST, () => (config.databaseUrl ? null : lossOfFile(folder, storeFile(folder))));
  }

  round();
  return () => clock.clearTimeout(timer);
}
