package handle

import "hash/fnv"

// The parts of generated hand names. They are short, since models read and type them.
var (
	handNames = []string{
		"crows-nest", "galley", "bridge", "bow", "stern", "helm", "keel", "mast",
		"cabin", "hatch", "rudder", "anchor", "capstan", "gangway", "lookout", "rigging",
		"topsail", "jib", "boom", "tiller", "bilge", "berth", "locker", "lantern",
		"compass", "winch", "porthole", "pennant", "skiff", "dinghy", "bell", "chart-room",
	}
	handPrefixes = []string{
		"", "fore-", "aft-", "port-", "upper-", "lower-", "north-", "south-", "east-", "west-", "lee-", "oak-",
	}
)

// Hand picks a readable name, such as "crows-nest", that is not taken.
// The same seed and the same taken names give the same name on every node.
func Hand(seed string, taken func(string) bool) string {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(seed))
	first := int(hash.Sum32()>>1) % len(handNames)
	for _, prefix := range handPrefixes {
		for step := range handNames {
			if name := prefix + handNames[(first+step)%len(handNames)]; !taken(name) {
				return name
			}
		}
	}
	return Free(handNames[first], taken)
}
