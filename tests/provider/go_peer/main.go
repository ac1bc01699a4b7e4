// Go's crypto/tls as a peer, speaking the protocol of `openssl s_server -rev`: the server answers
// each line with its reverse, until the line CLOSE.
//
//	go_peer server GROUPS CERTIFICATE KEY
//	go_peer client GROUPS CERTIFICATE ADDRESS < lines
package main

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
)

var groups = map[string]tls.CurveID{
	"X25519":             tls.X25519,
	"X25519MLKEM768":     tls.X25519MLKEM768,
	"SecP256r1MLKEM768":  tls.SecP256r1MLKEM768,
	"SecP384r1MLKEM1024": tls.SecP384r1MLKEM1024,
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func serve(config *tls.Config, certificate, key string) {
	config.Certificates = []tls.Certificate{must(tls.LoadX509KeyPair(certificate, key))}
	listener := must(tls.Listen("tcp", "127.0.0.1:0", config))
	fmt.Println("ACCEPT", listener.Addr())
	for {
		connection := must(listener.Accept())
		for lines := bufio.NewScanner(connection); lines.Scan() && lines.Text() != "CLOSE"; {
			line := []byte(lines.Text())
			slices.Reverse(line)
			must(fmt.Fprintf(connection, "%s\n", line))
		}
		connection.Close()
	}
}

func connect(config *tls.Config, certificate, address string) {
	config.ServerName = "localhost"
	config.RootCAs = x509.NewCertPool()
	config.RootCAs.AppendCertsFromPEM(must(os.ReadFile(certificate)))
	connection := must(tls.Dial("tcp", address, config))
	must(io.Copy(connection, os.Stdin))
	must(io.Copy(os.Stdout, connection))
}

func main() {
	config := &tls.Config{MinVersion: tls.VersionTLS13}
	for _, name := range strings.Split(os.Args[2], ":") {
		config.CurvePreferences = append(config.CurvePreferences, groups[name])
	}
	if os.Args[1] == "server" {
		serve(config, os.Args[3], os.Args[4])
	} else {
		connect(config, os.Args[3], os.Args[4])
	}
}
