import { SECOND } from "../../src/base/index.js";

export interface BilibiliOptions {
  id: string;
  /** Without it, no host of the website is touched. */
  acceptRisk: boolean;
  /** Used as given while no login is stored. It cannot be refreshed. */
  cookie?: string;
  rooms: string[];
  privateMessages: boolean;
  comments: boolean;
  userAgent?: string;
  /** Replaces every host, and lifts the floors on polls and spacing. */
  origin?: string;
  pollSeconds?: number;
  openLive?: { accessKeyId: string; accessKeySecret: string; appId: string; code: string };
}

/** In seconds. Faster polling has had accounts frozen. */
const POLLS = {
  private: { usual: 60, floor: 20 },
  comments: { usual: 120, floor: 60 },
};

export function pollMs({ origin, pollSeconds }: BilibiliOptions, kind: keyof typeof POLLS): number {
  const { usual, floor } = POLLS[kind];
  return Math.max(pollSeconds ?? usual, origin ? 0 : floor) * SECOND;
}

/** The pace of whatever waits on the operator, such as a scan. */
export function glanceMs({ origin, pollSeconds = 2 }: BilibiliOptions): number {
  return (origin ? Math.min(pollSeconds, 2) : 2) * SECOND;
}
