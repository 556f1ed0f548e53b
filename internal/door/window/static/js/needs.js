// Reads the numbers of the tasks that a new task needs.

/**
 * @param {string} typed as in "12, 14" or "task 12 #14"
 * @returns {number[] | null} null if it has anything else
 */
export function parseNeeds(typed) {
  const words = typed.split(/[\s,;#]+|\btasks?|\band\b/i).filter(Boolean);
  return words.every((word) => /^\d{1,15}$/.test(word)) ? words.map(Number) : null;
}
