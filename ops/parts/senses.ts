import type { Config } from "../../config/load.js";
import type { Senses } from "../../src/ports/index.js";
import type { ConnectorPorts } from "./connectors.js";

/** Undefined, with nothing loaded, unless the config has a `senses` section. */
export async function openSenses(
  { senses, persona }: Config,
  { clock }: ConnectorPorts,
): Promise<(Senses & { close(): Promise<void> }) | undefined> {
  if (!senses) return undefined;
  const { createDownloader } = await import("../../adapters/senses/download.js");
  const { createTranscription, createVision } = await import("../../adapters/senses/interpreters.js");
  const downloader = createDownloader(senses, clock);
  const vision = senses.vision && createVision(senses.vision, persona.language, clock);
  const transcription = senses.transcription && createTranscription(senses.transcription, clock);
  return {
    download: downloader.download,
    vision,
    transcription,
    close: () => Promise.all([downloader, vision, transcription].map((it) => it?.close())).then(() => {}),
  };
}
