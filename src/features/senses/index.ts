import type { Feature } from "../../hooks/feature.js";
import { eraseSensed } from "../../senses/erase.js";
import { senseJob } from "../../senses/job.js";
import { awaitMedia, noteAttachments } from "../../senses/wanting.js";

/** Puts pictures, voice messages and forwards into words. */
export const senses: Feature = {
  tables: {
    attachments: { forget: (tx, { messages }) => eraseSensed(tx, [...messages.keys()]), restore: "kept" },
    captions: { forget: { with: "attachments" }, restore: "kept" },
  },
  connectorJobs: [{ kind: "sense", atOnce: 4, create: senseJob }],
  on: { heard: noteAttachments },
  holdTurn: awaitMedia,
};
