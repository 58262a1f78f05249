import type { Config } from "../../config/schema.js";
import { type Clock, systemClock } from "../../src/base/index.js";
import type { Connector, Voices } from "../../src/ports/index.js";
import { answeredOnStage, Lookout } from "./alone.js";
import type { StageContext } from "./run.js";

/** Gives the stage the conversations that are answered there alone. */
export function withStage(connectors: Connector[], { stage }: Config, clock: Clock = systemClock): Connector[] {
  return connectors.map((connector) =>
    stage?.alone.some((id) => id.startsWith(`${connector.id}:`))
      ? answeredOnStage(connector, stage.alone, new Lookout(stage, clock), clock)
      : connector,
  );
}

export async function openStage(
  context: StageContext,
  voices: Voices | undefined,
): Promise<{ close(): Promise<void> } | undefined> {
  const { stage } = context.home.config;
  return stage && (await import("./run.js")).runStage(context, stage, voices);
}
