export const graphApi = {};
