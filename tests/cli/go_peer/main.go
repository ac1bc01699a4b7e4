// Go's crypto/hpke as a filter, for the tests.
//
//	go_peer pubkey KEM SEED-FILE
//	go_peer seal   KEM PUBLIC-KEY-FILE KDF AEAD INFO AAD
//	go_peer open   KEM SEED-FILE       KDF AEAD INFO AAD ENCAPSULATION-SIZE
//
// KEM, KDF and AEAD are HPKE's numbers, and keys are raw.
package main

import (
	"crypto/hpke"
	"io"
	"log"
	"os"
	"strconv"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func number(index int) uint16 {
	return uint16(must(strconv.ParseUint(os.Args[index], 0, 16)))
}

func run() []byte {
	kem := must(hpke.NewKEM(number(2)))
	key := must(os.ReadFile(os.Args[3]))
	if os.Args[1] == "pubkey" {
		return must(kem.NewPrivateKey(key)).PublicKey().Bytes()
	}
	kdf, aead := must(hpke.NewKDF(number(4))), must(hpke.NewAEAD(number(5)))
	info, aad := []byte(os.Args[6]), []byte(os.Args[7])
	input := must(io.ReadAll(os.Stdin))
	if os.Args[1] == "seal" {
		enc, sender, err := hpke.NewSender(must(kem.NewPublicKey(key)), kdf, aead, info)
		return append(enc, must(must(sender, err).Seal(aad, input))...)
	}
	enc, ciphertext := input[:number(8)], input[number(8):]
	recipient := must(hpke.NewRecipient(enc, must(kem.NewPrivateKey(key)), kdf, aead, info))
	return must(recipient.Open(aad, ciphertext))
}

func main() {
	must(os.Stdout.Write(run()))
}
