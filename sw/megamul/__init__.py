"""Big integers and homomorphic encryption on a generated NTT coprocessor."""
