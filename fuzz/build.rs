fn main() {
    let z3 = std::env::var("DEP_MC_Z3_LIB_DIR").expect("mc exports the folder of its Z3");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{z3}");
}
