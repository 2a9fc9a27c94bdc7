package provider

import (
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"google.golang.org/grpc"
)

const (
	// maxMessageBytes is the plugin SDK's limit, which Terraform's providers are expected to have.
	maxMessageBytes = 256 << 20
	// windowBytes lets a job's source files arrive without a pause. A window that adapts costs a ping with each call.
	windowBytes = 4 << 20
	// workers keep their stacks, which a new goroutine would grow again for each call. They cover Terraform's
	// ten calls at once and the plugin's own streams; a further call gets a goroutine, and does not wait.
	workers = 16
)

// handshake is fixed by version 6 of Terraform's plugin protocol.
var handshake = plugin.HandshakeConfig{
	ProtocolVersion:  6,
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// Serve answers Terraform until it ends the process. Unlike tf6server.Serve, it fits gRPC to thousands of small calls.
func Serve(address string, newServer func() tfprotov6.ProviderServer) {
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: handshake,
		Plugins:         plugin.PluginSet{"provider": &tf6server.GRPCProviderPlugin{Name: address, GRPCProvider: newServer}},
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options,
				grpc.MaxRecvMsgSize(maxMessageBytes), grpc.MaxSendMsgSize(maxMessageBytes),
				grpc.StaticConnWindowSize(windowBytes), grpc.StaticStreamWindowSize(windowBytes),
				grpc.NumStreamWorkers(workers))...)
		},
	})
}
