package lifecycle

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-spark/internal/base/finding"
	"terraform-provider-spark/internal/client/kube"
)

// refreshed is what a refresh worked out from a resource's arguments. Terraform validates and plans the resource next, nearly
// always with the same arguments, and those calls then need not render and check it again.
type refreshed[M any] struct {
	// state is what the refresh returned, and model is the same decoded.
	state tftypes.Value
	model *M
	apis  []kube.API
	// checked is what Kind.check found, and resolved what Kind.Resolve did.
	checked, resolved []finding.Finding
}

// validated is the same for a resource that is new or edited: what Kind.check made of it at validation, for its plan to go on from.
type validated[M any] struct {
	config tftypes.Value
	model  *M
	apis   []kube.API
	report finding.Report
}

// note adds what was found to a report.
func note(r *finding.Report, found []finding.Finding) {
	for _, f := range found {
		r.Add(f)
	}
}
