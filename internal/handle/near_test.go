package handle

import "testing"

func TestTheQuickCheckRulesOutNoNearName(t *testing.T) {
	endings := []string{""}
	for i := 0; len(endings[i]) < 4; i++ {
		for _, letter := range "es12-" {
			endings = append(endings, endings[i]+string(letter))
		}
	}
	ruledOut := 0
	for _, x := range endings {
		for _, y := range endings {
			a, b := "teams"+x, "teams"+y
			if mayBeNear(a, b) {
				continue
			}
			ruledOut++
			if near(a, b) {
				t.Fatalf("%s is near %s", a, b)
			}
		}
	}
	if pairs := len(endings) * len(endings); ruledOut < pairs/2 {
		t.Errorf("it rules out only %d pairs of %d", ruledOut, pairs)
	}
}
