import { UserError } from "../../src/user-error.js";

/** Everything that the operator may be told about the website, each with its fix. */
export interface Problem {
  problem: string;
  fix: string;
}

const LOG_IN = 'Run "login bilibili" and scan the code with the Bilibili app.';
const RESUME = 'Deal with it in the Bilibili app, then run "resume bilibili".';

export const RISK_NOT_ACCEPTED: Problem = {
  problem:
    "The Bilibili connector is off. It uses the website's private interface, which Bilibili does not license for " +
    "programs, so the account may be muted, frozen or banned.",
  fix: "If you accept that risk for an account of your own, set `acceptRisk: true` on this connector.",
};

export const NOT_LOGGED_IN: Problem = { problem: "No Bilibili account is logged in.", fix: LOG_IN };
export const EXPIRED: Problem = { problem: "The Bilibili login has expired.", fix: LOG_IN };
export const UNREADABLE_LOGIN: Problem = { problem: "The stored Bilibili login cannot be read.", fix: LOG_IN };
export const NOT_REFRESHED: Problem = {
  problem: "The Bilibili login could not be refreshed, and will expire.",
  fix: LOG_IN,
};

export const BAD_COOKIE: Problem = {
  problem: "This connector's `cookie:` is not a whole Bilibili login.",
  fix: `Remove it. ${LOG_IN}`,
};

export const CHECKING: Problem = { problem: "Checking the Bilibili login.", fix: "Wait a moment." };
export const STOPPED: Problem = { problem: "The connector is stopped.", fix: "Start the bridge." };

export function unreachable(cause: string): Problem {
  return { problem: `Bilibili gives no usable answer (${cause}).`, fix: "Check this computer's network." };
}

export const PAUSED = {
  blocked: {
    problem: "Bilibili has blocked this network address, so all calls are paused.",
    fix: "It resumes by itself, after an hour or more. If this recurs, raise `pollSeconds:`.",
  },
  risk: {
    problem: "Bilibili's risk check failed, so all calls are paused.",
    fix: "It resumes by itself in 30 minutes. If this recurs, set `userAgent:` to your browser's and log in again.",
  },
  frequent: {
    problem: "Bilibili says that requests are too frequent, so all calls are paused.",
    fix: "It resumes by itself within an hour. If this recurs, raise `pollSeconds:`.",
  },
  restricted: {
    problem: "The Bilibili account is suspended, or needs a phone number or a real name, so nothing is sent.",
    fix: RESUME,
  },
  captcha: { problem: "Bilibili wants a captcha, so no comments are sent.", fix: RESUME },
  quota: {
    problem: "The Bilibili account's quota of private messages is spent, so none are sent.",
    fix: "It resumes by itself in 24 hours.",
  },
  busy: {
    problem: "Bilibili is not taking private messages just now, so none are sent.",
    fix: "It resumes by itself within an hour.",
  },
} satisfies Record<string, Problem>;

export function toError({ problem, fix }: Problem): UserError {
  return new UserError(`${problem} ${fix}`);
}
