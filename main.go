// Command terraform-provider-spark is the Terraform provider for Apache Spark on Kubernetes.
package main

import (
	"flag"
	"log"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform-provider-spark/internal/provider"
)

// version is set at build time, with -ldflags "-X main.version=1.2.3".
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for a debugger, and print how Terraform can attach")
	// The address only names the provider in logs and to a debugger: Terraform may install it under any.
	address := flag.String("address", "terraform.local/local/spark", "with -debug, the source address that the configuration uses")
	flag.Parse()

	newServer := func() tfprotov6.ProviderServer { return provider.NewServer(version) }
	if !*debug {
		provider.TuneProcess()
		provider.Serve(*address, newServer)
	} else if err := tf6server.Serve(*address, newServer, tf6server.WithManagedDebug()); err != nil {
		log.Fatal(err)
	}
}
