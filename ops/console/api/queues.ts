export const queuesApi = {};
