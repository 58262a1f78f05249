export type Phase = "stop" | "sleep" | "close" | "visit" | "work" | "personal" | "park";

export interface Moment {
  isStopping: boolean;
  isAsleep: boolean;
  hasVisitToClose: boolean;
  isVisiting: boolean;
  hasTask: boolean;
  hasPersonalTime: boolean;
}

/** What this moment calls for. Closing a visit costs no call, so it does not disturb a sleep. */
export function phaseOf({
  isStopping,
  isAsleep,
  hasVisitToClose,
  isVisiting,
  hasTask,
  hasPersonalTime,
}: Moment): Phase {
  if (isStopping) return "stop";
  if (hasVisitToClose) return "close";
  if (isAsleep) return "sleep";
  if (isVisiting) return "visit";
  if (hasTask) return "work";
  return hasPersonalTime ? "personal" : "park";
}
